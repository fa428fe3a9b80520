//! Draws a pipeline and a machine for Graphviz and Mermaid, and traces the pipeline for Perfetto.
//!
//! ```text
//! cargo run --release --example pictures -- target/pictures
//! dot -Tsvg target/pictures/pipeline.dot > pipeline.svg
//! ```

use std::path::PathBuf;

use cuetree::BoxError;
use cuetree::pipeline::Shards;
use cuetree::prelude::*;

struct Input;
struct Velocities(u64);
struct Positions(u64);
struct Mixer;

/// Stands in for real work, so that there is a critical path to measure.
fn work(micros: u64) {
    let start = std::time::Instant::now();
    while start.elapsed() < Duration::from_micros(micros) {}
}

fn frame() -> Result<Pipeline, BoxError> {
    let crowds = [200, 500, 300];
    let mut builder = Pipeline::builder();
    builder.insert(Input).insert(Mixer).insert_shards(crowds.map(Velocities)).insert_shards(crowds.map(Positions));
    builder.add("input", |_: &mut Input| work(50));
    builder.add_sharded("steer", |velocities: &mut Velocities, _: &Input| work(velocities.0));
    builder.add_sharded("move", |positions: &mut Positions, _: &Velocities| work(positions.0));
    builder.add("audio", |_: &mut Mixer, _: &Input| work(300));
    builder.add("render", |_: Shards<Positions>| work(400));
    builder.add("present", || work(50)).after(["render", "audio"]);
    Ok(builder.build()?)
}

#[derive(Clone)]
struct Noise;

fn guard() -> Result<Machine<bool>, ChartError> {
    let mut chart = Chart::new();
    chart.state("patrol");
    chart.state("walk").inside("patrol").run(wait(Duration::from_secs(4)));
    chart.state("look round").inside("patrol");
    chart.state("search");
    chart.state("raise the alarm").final_state();
    chart.from("walk").on_done().to("look round");
    chart.from("look round").after(Duration::from_secs(1)).to("walk");
    chart.from("patrol").on::<Noise>().to("search");
    chart.from("search").after(Duration::from_secs(8)).to_history("patrol");
    chart.from("search").when(|&is_seen, _| is_seen).label("sees the hero").to("raise the alarm");
    chart.build()
}

fn main() -> Result<(), BoxError> {
    let folder = std::env::args_os().nth(1).map_or("target/pictures".into(), PathBuf::from);
    std::fs::create_dir_all(&folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))?;

    let mut pipeline = frame()?;
    pipeline.start_trace(10_000);
    (0..10).try_for_each(|_| pipeline.run(&(), Duration::ZERO))?;
    pipeline.stop_trace().save(folder.join("pipeline.json"))?;

    for (name, diagram) in [("pipeline", pipeline.diagram()), ("machine", guard()?.diagram())] {
        std::fs::write(folder.join(format!("{name}.dot")), diagram.to_graphviz())?;
        std::fs::write(folder.join(format!("{name}.mmd")), diagram.to_mermaid())?;
    }
    println!("Wrote the diagrams and the trace to {}", folder.display());
    Ok(())
}
