//! The solvers, each in its fastest reasonable form.
//!
//! Rules are compiled before the clock starts. An attempt covers setting up the cells, solving, and reading
//! the map. `wfc` keeps its buffers between attempts; the other two allocate theirs each time.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use cuetree_wfc::{Direction, Square, TileId};
use direction::CardinalDirectionTable;
use ghx_proc_gen::generator::RngMode;
use ghx_proc_gen::generator::builder::GeneratorBuilder;
use ghx_proc_gen::generator::model::ModelCollection;
use ghx_proc_gen::generator::node_heuristic::NodeSelectionHeuristic;
use ghx_proc_gen::generator::rules::RulesBuilder;
use ghx_proc_gen::generator::socket::{SocketCollection, SocketsCartesian2D};
use ghx_proc_gen::ghx_grid::cartesian::coordinates::Cartesian2D;
use ghx_proc_gen::ghx_grid::cartesian::grid::CartesianGrid;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use wfc::wrap::{WrapNone, WrapXY};
use wfc::{Context, GlobalStats, PatternDescription, RunBorrow, Size, Wave};

use crate::Result;
use crate::workload::Workload;

/// Gives the map for a seed, or `None` if the solver gave up.
type Solve = Box<dyn FnMut(u64) -> Option<Vec<TileId>>>;

/// A peer gets no new attempt at a workload on which it has spent this long. One of `ghx_proc_gen`'s at 256²
/// takes longer.
const PEER_MILLISECONDS: f64 = 3_000.0;

pub struct Contender {
    pub name: &'static str,
    workload: Workload,
    solve: Solve,
    /// How long it may yet spend on this workload.
    milliseconds_left: f64,
}

pub struct Attempt {
    pub milliseconds: f64,
    pub finished: bool,
}

impl Contender {
    /// Ours first. `ghx_proc_gen` runs with each of its two useful heuristics.
    pub fn all(workload: &Workload) -> Result<Vec<Self>> {
        let peer = |name, solve| Self { name, workload: workload.clone(), solve, milliseconds_left: PEER_MILLISECONDS };
        Ok(vec![
            Self::ours(workload)?,
            peer("wfc", wfc_peer(workload)),
            peer("ghx_proc_gen, fewest tiles", ghx_peer(workload, || NodeSelectionHeuristic::MinimumRemainingValue)?),
            peer("ghx_proc_gen, entropy", ghx_peer(workload, || NodeSelectionHeuristic::MinimumEntropy)?),
        ])
    }

    pub fn ours(workload: &Workload) -> Result<Self> {
        let problem = workload.problem()?;
        let solve = move |seed| Some(problem.solve(seed).ok()?.tiles().to_vec());
        Ok(Self {
            name: "cuetree-wfc",
            workload: workload.clone(),
            solve: Box::new(solve),
            milliseconds_left: f64::INFINITY,
        })
    }

    /// An attempt at each seed, as far as its time goes.
    pub fn attempts(&mut self, seeds: Range<u64>) -> Result<Vec<Attempt>> {
        seeds.map_while(|seed| (self.milliseconds_left > 0.0).then(|| self.attempt(seed))).collect()
    }

    /// Times one attempt, and checks its map.
    fn attempt(&mut self, seed: u64) -> Result<Attempt> {
        let began = Instant::now();
        let map = (self.solve)(seed);
        let milliseconds = began.elapsed().as_secs_f64() * 1e3;
        self.milliseconds_left -= milliseconds;
        map.iter().try_for_each(|map| self.workload.check(self.name, map))?;
        Ok(Attempt { milliseconds, finished: map.is_some() })
    }
}

fn wfc_peer(workload: &Workload) -> Solve {
    let describe = |tile| {
        // Its weights are whole numbers, and those of these sets are whole hundredths.
        let weight = NonZeroU32::new((workload.tiles[tile].weight() * 100.0).round() as u32);
        let partners = |side: usize| workload.partners(tile, Square::ALL[side]).map(|other| other.0.into()).collect();
        PatternDescription::new(weight, CardinalDirectionTable::new_array([0, 1, 2, 3].map(partners)))
    };
    let stats = GlobalStats::new(workload.tiles.ids().map(describe).collect());
    let (mut context, mut wave) = (Context::new(), Wave::new(Size::new(workload.side, workload.side)));
    let wraps = workload.wraps;
    Box::new(move |seed| {
        let rng = &mut SmallRng::seed_from_u64(seed);
        if wraps {
            RunBorrow::new_wrap(&mut context, &mut wave, &stats, WrapXY, rng).collapse(rng).ok()?;
        } else {
            RunBorrow::new_wrap(&mut context, &mut wave, &stats, WrapNone, rng).collapse(rng).ok()?;
        }
        wave.grid().iter().map(|cell| Some(TileId(cell.chosen_pattern_id().ok()? as u16))).collect()
    })
}

fn ghx_peer(workload: &Workload, heuristic: fn() -> NodeSelectionHeuristic) -> Result<Solve> {
    // A socket for each side of each tile states explicit pairs. Sockets are gone once the rules are built.
    let mut sockets = SocketCollection::new();
    let sides: Vec<_> = workload.tiles.ids().map(|_| [(); 4].map(|()| sockets.create())).collect();
    let mut models = ModelCollection::<Cartesian2D>::new();
    for tile in workload.tiles.ids() {
        let [y_neg, x_pos, y_pos, x_neg] = sides[tile.index()];
        let shape = SocketsCartesian2D::Simple { x_pos, x_neg, y_pos, y_neg };
        models.create(shape).with_weight(workload.tiles[tile].weight() as f32);
        for (socket, direction) in [(x_pos, Square::East), (y_pos, Square::South)] {
            let facing = |other: TileId| sides[other.index()][direction.opposite() as usize];
            sockets.add_connection(socket, workload.partners(tile, direction).map(facing));
        }
    }
    let rules = Arc::new(RulesBuilder::new_cartesian_2d(models, sockets).build()?);
    let grid = CartesianGrid::new_cartesian_2d(workload.side, workload.side, workload.wraps, workload.wraps);
    Ok(Box::new(move |seed| {
        let builder = GeneratorBuilder::new().with_shared_rules(rules.clone()).with_grid(grid.clone());
        let builder = builder.with_max_retry_count(0).with_node_heuristic(heuristic()).with_rng(RngMode::Seeded(seed));
        let (_, map) = builder.build().ok()?.generate_grid().ok()?;
        Some(map.iter().map(|node| TileId(node.model_index as u16)).collect())
    }))
}
