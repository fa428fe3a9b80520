//! The parts of the libraries that use a thread, a clock or a large stack where there is one.

use std::io::Write;

use cuetree::pipeline::{Pool, Spread};
use cuetree::prelude::*;
use cuetree_wfc::{Grid, Problem, Square, Symmetry, Tile, TileSet, Wrap, generate};

type Notes = Vec<String>;

pub fn report(out: &mut impl Write) -> Result<(), BoxError> {
    writeln!(out, "# threads and clocks")?;
    let mut scheduler = Scheduler::new();
    scheduler.spawn(seq((loads(), levels()?, long_job(), deepest_boxes(), awaited(), frame_pipeline()?)));
    let (mut notes, sender) = (Notes::new(), scheduler.sender::<u32>());
    while !scheduler.is_empty() {
        sender.send(7)?;
        let dt = scheduler.wait_for_work(Duration::from_millis(16));
        scheduler.tick(&mut notes, dt)?;
    }
    Ok(notes.iter().try_for_each(|note| writeln!(out, "{note}"))?)
}

fn note(text: String) -> impl Act<Notes> {
    call(|notes: &mut Notes| notes.push(text))
}

fn loads() -> impl Act<Notes> {
    let parse = |text: &'static str| load(text, move |_| text.parse::<u32>()).then(|n| note(format!("loaded {n}")));
    seq((parse("42"), parse("x").or_else(|error| note(error.to_string()))))
}

fn levels() -> Result<impl Act<Notes>, BoxError> {
    let tiles = TileSet::<Square>::from_sides([
        (Tile::new("grass").weight(3.0), [0, 0, 0, 0]),
        (Tile::new("road").symmetry(Symmetry::I), [0, 1, 0, 1]),
        (Tile::new("bend").symmetry(Symmetry::L), [1, 1, 0, 0]),
    ])?;
    let problem = Problem::new(&Grid::square(24, 24, Wrap::NONE)?, &tiles)?;
    let [(sliced, first), (whole, second)] = [1, 2].map(|seed| generate("level", &problem, seed));
    let show = |level: ResourceHandle<cuetree_wfc::Map<Square>>| {
        wait_for(level).then(|map| note(format!("{:?}", map.tiles())))
    };
    let budget = Bucket::time("level", Duration::from_micros(200));
    Ok(seq((sliced.in_bucket(&budget), show(first), whole.on_worker(), show(second))))
}

/// Would hang if the clock stood still.
fn long_job() -> impl Act<Notes> {
    let job = |notes: &mut Notes, cx: &mut Cx<Notes>| {
        while !cx.is_slice_spent() {}
        notes.push("the budget ran out".into());
        Step::Done
    };
    job.in_bucket(&Bucket::time("job", Duration::from_millis(2)))
}

fn deepest_boxes() -> impl Act<Notes> {
    let innermost = seq((wait_ticks(1), note("reached the innermost box".into()))).boxed();
    (1..cuetree::limits::BOX_DEPTH).fold(innermost, |inner, _| para((inner, wait_ticks(1))).boxed())
}

fn awaited() -> impl Act<Notes> {
    script(async |host: &Host<Notes>| host.run(wait_event::<u32>().then(|n| note(format!("was sent {n}")))).await)
}

fn frame_pipeline() -> Result<impl Act<Notes>, BoxError> {
    let mut builder = Pipeline::builder();
    builder.insert(0_u32).insert(0_u64);
    builder.add("count", |count: &mut u32| *count += 1);
    builder.add("sum", |count: &u32, sum: &mut u64| *sum += u64::from(*count));
    let mut pipeline = builder.build_on(&Pool::new(4))?;
    pipeline.start_trace(100);
    for spread in [Spread::Always, Spread::default()] {
        pipeline.set_spread(spread);
        (0..50).try_for_each(|_| pipeline.run(&(), Duration::from_millis(16)))?;
    }
    Ok(note(format!("the pipeline summed {:?}", pipeline.get::<u64>())))
}
