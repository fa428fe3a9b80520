//! Drawing the world.

use macroquad::prelude::*;

use crate::assets::Point;
use crate::game::Game;
use crate::land::{COLUMNS_A_TILE, Corners, Ground, Land, MARGIN};

/// Pixels in a tile of the land, and in a cell of the map.
const TILE: f32 = 28.0;
const CELL: Vec2 = vec2(TILE / COLUMNS_A_TILE as f32, TILE);

const MEADOW: Color = Color::from_hex(0x3d5c45);
const WOOD: Color = Color::from_hex(0x2a4636);
const PINE: Color = Color::from_hex(0x1a3329);
const WATER: Color = Color::from_hex(0x2f5d8a);
const ROAD: Color = Color::from_hex(0x8a7b5c);
const TIMBER: Color = Color::from_hex(0x6b4a2e);
const STONE: Color = Color::from_hex(0x7c8190);
const ROOF: Color = Color::from_hex(0x8c4a3f);

pub fn draw(game: &Game, land: &Land) {
    clear_background(WOOD);
    // A little above the middle, clear of the dialogue.
    let origin = (vec2(screen_width(), screen_height() * 0.9) / 2.0 - Vec2::from(game.camera) * CELL).round();
    let place = |point: Point| origin + (Vec2::from(point) * CELL).round();

    draw_land(land, origin - CELL / 2.0 - UVec2::from(MARGIN).as_vec2() * TILE, TILE);
    let (road, gate) = (game.map.marks[&'S'], game.map.marks[&'G']);
    let road_end = place([game.map.marks[&'K'][0] + 2.5, road[1] - 0.9]);
    draw_rectangle(0.0, road_end.y, road_end.x, 1.8 * CELL.y, ROAD);
    for (y, row) in game.map.tiles.iter().enumerate() {
        for (x, &tile) in row.iter().enumerate() {
            draw_tile(tile, place([x as f32, y as f32]));
        }
    }
    // The map leaves the middle of its bridge blank.
    for (x, _) in game.map.tiles[road[1] as usize - 1].iter().enumerate().filter(|(_, tile)| **tile == '=') {
        draw_tile('=', place([x as f32, road[1]]));
    }

    for guard in &game.guards {
        draw_person(place(guard.position), Color::from_hex(0xd9534f), &guard.name);
    }
    draw_person(place(game.hero), GOLD, "");
    if game.has_letter {
        draw_rectangle(place(game.hero).x + 6.0, place(game.hero).y - 3.0, 8.0, 6.0, WHITE);
    }
    draw_gate(place(gate), game.gate);
    draw_rectangle(0.0, 0.0, screen_width(), screen_height(), BLACK.with_alpha(1.0 - game.light));
}

pub fn draw_land(land: &Land, origin: Vec2, size: f32) {
    let screen = Rect::new(-2.0 * size, -2.0 * size, screen_width() + 4.0 * size, screen_height() + 4.0 * size);
    let in_view = || {
        let placed = land.decided().map(|([x, y], corners)| (origin + vec2(x as f32, y as f32) * size, corners));
        placed.filter(|(at, _)| screen.contains(*at))
    };
    in_view().for_each(|(at, corners)| draw_ground(corners, at, size));
    for (at, _) in in_view().filter(|(_, corners)| corners[0] == Ground::Wood) {
        // The same for a tile wherever the camera is.
        let tile = ((at - origin) / size).round();
        let scatter = vec2((tile.dot(vec2(12.9, 78.2))).sin(), (tile.dot(vec2(39.3, 11.1))).sin());
        draw_pine(at + scatter * size * 0.2, size * 0.5);
    }
}

/// Marching squares: the patch covers its corners, as far as the middle of each side.
fn draw_ground(corners: Corners, at: Vec2, size: f32) {
    draw_rectangle(at.x, at.y, size, size, MEADOW);
    let points = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| at + corner * size);
    let mut outline = Vec::new();
    for (corner, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
        outline.extend((corners[corner] != Ground::Meadow).then_some(points[corner]));
        outline.extend((corners[corner] != corners[next]).then_some(points[corner].midpoint(points[next])));
    }
    let color = if corners.contains(&Ground::Water) { WATER } else { WOOD };
    outline.windows(2).skip(1).for_each(|edge| draw_triangle(outline[0], edge[0], edge[1], color));
}

fn draw_pine(at: Vec2, size: f32) {
    for (top, half_width) in [(-0.5, 0.65), (-1.1, 0.5)] {
        let [apex, left, right] = [vec2(0.0, top), vec2(-half_width, top + 1.1), vec2(half_width, top + 1.1)];
        draw_triangle(at + apex * size, at + left * size, at + right * size, PINE);
    }
}

fn draw_tile(tile: char, at: Vec2) {
    let corner = at - CELL / 2.0;
    let fill = |color| draw_rectangle(corner.x, corner.y, CELL.x, CELL.y, color);
    let edged = |color| {
        fill(color);
        draw_rectangle_lines(corner.x, corner.y, CELL.x, CELL.y, 2.0, BLACK.with_alpha(0.25));
    };
    match tile {
        ' ' | '.' | '\'' => {}
        '^' => draw_pine(at, TILE * 0.45),
        ',' => draw_circle(at.x, at.y, 3.0, WOOD),
        '~' => draw_rectangle(corner.x - CELL.x / 2.0, corner.y, 2.0 * CELL.x, CELL.y, WATER),
        '=' => edged(TIMBER),
        '[' | '_' | ']' => edged(ROOF),
        _ => edged(STONE),
    }
}

fn draw_person(at: Vec2, color: Color, name: &str) {
    draw_ellipse(at.x, at.y + 10.0, 9.0, 3.5, 0.0, BLACK.with_alpha(0.35));
    draw_triangle(at + vec2(0.0, -12.0), at + vec2(-8.0, 10.0), at + vec2(8.0, 10.0), color);
    draw_circle(at.x, at.y - 11.0, 5.0, Color::from_hex(0xf0d2b0));
    draw_text(name, (at.x - measure_text(name, None, 16, 1.0).width / 2.0).round(), at.y - 21.0, 16.0, WHITE);
}

/// The bars span three rows, and rise out of the way.
fn draw_gate(at: Vec2, raised: f32) {
    let (top, length) = (at.y - 1.5 * CELL.y, 3.0 * CELL.y * (1.0 - raised));
    for bar in [-9.0, 0.0, 9.0] {
        draw_rectangle(at.x + bar - 2.0, top, 4.0, length, DARKBROWN);
    }
    let rungs = (0..).map(|rung| length - 6.0 - 12.0 * rung as f32).take_while(|&down| down > 0.0);
    rungs.for_each(|down| draw_rectangle(at.x - 13.0, top + down, 26.0, 3.0, DARKBROWN));
}
