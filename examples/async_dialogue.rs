//! A shop dialogue as an async script, with `for`, `if`, `?`, a timed choice, and prices from another thread.
//!
//! A script cannot be saved or rolled back. For a dialogue that must be, see the `cutscene` example.

use cuetree::prelude::*;
use futures_lite::future::or;

#[derive(Debug, Default)]
struct Game {
    gold: u32,
    bag: Vec<&'static str>,
    question: Option<&'static str>,
}

#[derive(Clone)]
struct Answer(bool);

type Prices = Vec<(&'static str, u32)>;

const SECOND: Duration = Duration::from_secs(1);

async fn say(host: &Host<Game>, line: String) -> Result<(), Error> {
    host.call_cx(move |_, cx| println!("{:>5.1} s  {line}", cx.now().as_secs_f32())).await;
    host.run(wait(SECOND)).await
}

/// Silence is a no. The wait that loses is dropped, which runs its cleanup.
async fn wants(host: &Host<Game>, item: &'static str) -> Result<bool, Error> {
    let prompt = seq((call(move |game: &mut Game| game.question = Some(item)), wait(3 * SECOND)))
        .finally(|game, _| game.question = None);
    or(async { Ok(host.event::<Answer>().await.0) }, async { host.run(prompt).await.map(|()| false) }).await
}

async fn shop(host: &Host<Game>, prices: &ResourceHandle<Prices>) -> Result<(), Error> {
    say(host, "Let me find my list.".into()).await?;
    for &(item, price) in host.wait_for(prices).await? {
        say(host, format!("A {item}, for {price} gold?")).await?;
        if !wants(host, item).await? {
            say(host, "Suit yourself.".into()).await?;
        } else if host.call(move |game| game.gold >= price).await {
            host.call(move |game| {
                game.gold -= price;
                game.bag.push(item);
            })
            .await;
            say(host, "A fine choice.".into()).await?;
        } else {
            say(host, "Not with that purse.".into()).await?;
        }
    }
    Ok(())
}

fn main() -> Result<(), TickError> {
    let (prices, resolver) = ResourceHandle::pending("prices");
    std::thread::spawn(|| resolver.resolve(vec![("lamp", 12), ("rope", 4), ("sword", 90)]));

    let (mut scheduler, mut game) = (Scheduler::new(), Game { gold: 20, ..Game::default() });
    scheduler.spawn(script(async move |host| shop(host, &prices).await).named("shop"));
    while !scheduler.is_empty() {
        // The player wants everything but the rope, which they leave unanswered.
        if game.question.is_some_and(|item| item != "rope") {
            scheduler.post_input(Answer(true));
        }
        // With no screen to draw, jump to the next timer, and block only for the other thread.
        let dt = scheduler.idle_time(SECOND / 60).unwrap_or_else(|| scheduler.wait_for_work(SECOND / 60));
        scheduler.tick(&mut game, dt)?;
    }
    println!("{game:?}");
    assert_eq!((game.gold, game.bag), (8, vec!["lamp"]));
    Ok(())
}
