//! The smallest whole program: a world, an act, and a loop that ticks.

use cuetree::prelude::*;

fn say(word: &'static str) -> impl Act<Vec<&'static str>> {
    call_cx(move |said: &mut Vec<_>, cx| {
        println!("{:>5?}  {word}", cx.now());
        said.push(word);
    })
}

fn main() -> Result<(), TickError> {
    let (mut scheduler, mut said) = (Scheduler::new(), Vec::new());
    scheduler.spawn(seq((say("hello"), wait(Duration::from_secs(1)), say("world"))));
    scheduler.spawn(seq((wait(Duration::from_millis(250)), say("there"))));
    while !scheduler.is_empty() {
        scheduler.tick(&mut said, Duration::from_millis(16))?;
    }
    println!("{}", said.join(" "));
    Ok(())
}
