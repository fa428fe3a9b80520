//! Drawing what lies over the world.

use macroquad::prelude::*;

use crate::game::Game;
use crate::land::Land;
use crate::scene;

const PANEL: Color = Color::new(0.03, 0.04, 0.07, 0.85);
const EDGE: f32 = 16.0;
const STATUS_HEIGHT: f32 = 30.0;
/// The built-in font has one width, and is sharp at these sizes.
const SMALL: f32 = 16.0;
const LARGE: f32 = 32.0;

fn columns_in(width: f32, size: f32) -> usize {
    ((width / measure_text("m", None, size as u16, 1.0).width) as usize).max(1)
}

fn draw_centred(text: &str, y: f32, size: f32, color: Color) {
    draw_text(
        text,
        ((screen_width() - measure_text(text, None, size as u16, 1.0).width) / 2.0).round(),
        y,
        size,
        color,
    );
}

fn draw_bar(area: Rect, progress: f32) {
    draw_rectangle(area.x, area.y, area.w, area.h, DARKGRAY);
    draw_rectangle(area.x, area.y, area.w * progress, area.h, GOLD);
}

pub fn loading(progress: f32, land: Option<&Land>) {
    clear_background(PANEL.with_alpha(1.0));
    let (left, width) = (screen_width() * 0.1, screen_width() * 0.8);
    if let Some(land) = land {
        scene::draw_land(land, vec2(left, screen_height() * 0.24), width / land.width as f32);
    }
    draw_centred("THE LETTER", screen_height() * 0.16, 2.0 * LARGE, GOLD);
    draw_bar(Rect::new(left, screen_height() * 0.85, width, 10.0), progress);
    draw_centred(&format!("Loading {:3.0}%", (progress * 100.0).floor()), screen_height() * 0.93, SMALL, LIGHTGRAY);
}

/// The whole line is wrapped before it is typed out, so that no word jumps to the next row.
pub fn dialogue(game: &Game) {
    if let Some(sound) = &game.sound {
        draw_centred(&format!("* {sound} *"), 48.0, LARGE, WHITE);
    }
    let Some(line) = &game.line else { return };
    let rows = textwrap::wrap(&line.words, columns_in(screen_width() - 4.0 * EDGE, LARGE));
    let height = 44.0 + 28.0 * rows.len() as f32;
    let top = screen_height() - STATUS_HEIGHT - height - EDGE / 2.0;
    draw_rectangle(EDGE, top, screen_width() - 2.0 * EDGE, height, PANEL);
    draw_text(&line.speaker, 2.0 * EDGE, top + 28.0, LARGE, SKYBLUE);
    let mut left = (line.words.chars().count() as f32 * game.typed).ceil() as usize;
    for (index, row) in rows.iter().enumerate() {
        let typed: String = row.chars().take(left).collect();
        left -= typed.chars().count();
        draw_text(&typed, 2.0 * EDGE, top + 58.0 + 28.0 * index as f32, LARGE, WHITE);
    }
}

pub fn status(progress: f32, status: &str) {
    let (top, keys) = (screen_height() - STATUS_HEIGHT, "S skip   P pause   R rewind   T live tree   Q quit");
    let keys_left = screen_width() - EDGE - measure_text(keys, None, SMALL as u16, 1.0).width;
    draw_rectangle(0.0, top, screen_width(), STATUS_HEIGHT, PANEL);
    draw_bar(Rect::new(EDGE, top + 11.0, (keys_left - 2.0 * EDGE).max(0.0), 8.0), progress);
    draw_text(keys, keys_left, top + 19.0, SMALL, LIGHTGRAY);
    draw_text(status, screen_width() - EDGE - measure_text(status, None, LARGE as u16, 1.0).width, 36.0, LARGE, WHITE);
}

pub fn live_tree(tree: &str) {
    // Where each task was spawned is a long path, and the same for all.
    let rows: Vec<_> = tree.lines().map(|row| row.split(", spawned at").next().unwrap_or(row)).collect();
    let width = rows.iter().map(|row| measure_text(row, None, SMALL as u16, 1.0).width).fold(320.0, f32::max);
    draw_rectangle(8.0, 8.0, width + EDGE, 14.0 * rows.len() as f32 + 12.0, PANEL);
    for (index, row) in rows.iter().enumerate() {
        let color = if row.starts_with(' ') { LIGHTGRAY } else { GOLD };
        draw_text(row, EDGE, 24.0 + 14.0 * index as f32, SMALL, color);
    }
}
