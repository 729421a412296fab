//! The commands that are about the world and the server.

use tokio::sync::watch;

use super::command::{Argument, Call, Command, complaint, outcome};
use crate::Weather;
use crate::format::text::counted;

const TICKS_PER_DAY: u64 = 24_000;
const TIMES: [(&str, u64); 4] =
    [("day", 1000), ("noon", 6000), ("night", 13_000), ("midnight", 18_000)];
const WEATHERS: [(&str, Weather); 3] =
    [("clear", Weather::Clear), ("rain", Weather::Rain), ("thunder", Weather::Thunder)];

pub(super) fn commands(stop: watch::Sender<bool>) -> [Command; 5] {
    let stop = move |_| {
        stop.send_replace(true);
        std::future::ready(Ok("Stopping the server".to_owned()))
    };
    [
        Command::new("time", "set day|noon|night|midnight|TICKS, add TICKS, or query", time)
            .completing([
                Argument::words(["set", "add", "query"]),
                Argument::words(TIMES.map(|it| it.0)),
            ])
            .for_operators(),
        Command::new("weather", "clear|rain|thunder", weather)
            .completing([Argument::words(WEATHERS.map(|it| it.0))])
            .for_operators(),
        Command::new("tps", "", tps),
        Command::new("save", "", save).for_operators(),
        Command::new("stop", "", stop).for_operators(),
    ]
}

async fn time(call: Call) -> Result<String, String> {
    let number = |word: &str| word.parse::<u32>().ok().map(u64::from);
    let named = |word: &str| TIMES.iter().find(|it| it.0 == word).map(|it| it.1);
    let (is_relative, ticks) = match call.words()[..] {
        [] | ["query"] | ["query", "daytime"] => (true, Some(0)),
        ["add", word] => (true, number(word)),
        ["set", word] | [word] => (false, named(word).or_else(|| number(word))),
        _ => (false, None),
    };
    let ticks = ticks.ok_or_else(|| call.misuse())?;
    let now = outcome(call.engine.global().run(move |global| {
        let start = if is_relative { global.day_time().into() } else { 0 };
        global.set_day_time(((start + ticks) % TICKS_PER_DAY) as u32);
        global.day_time()
    }));
    Ok(format!("The time is {}", now.await?))
}

async fn weather(call: Call) -> Result<String, String> {
    let chosen = WEATHERS.into_iter().find(|(name, _)| call.arguments == [*name]);
    let (name, weather) = chosen.ok_or_else(|| call.misuse())?;
    outcome(call.engine.global().run(move |global| global.set_weather(weather))).await?;
    Ok(format!("The weather is now {name}"))
}

async fn tps(call: Call) -> Result<String, String> {
    let regions = counted(call.engine.statistics().regions, "region");
    Ok(match call.engine.metrics().value("chunkloom_tps_min", &[]) {
        Some(tps) => format!("{tps:.1} TPS in the slowest of {regions}"),
        None => format!("No TPS is measured yet, in {regions}"),
    })
}

async fn save(call: Call) -> Result<String, String> {
    call.engine.save().await.map_err(complaint)?;
    Ok("Saved the world".to_owned())
}
