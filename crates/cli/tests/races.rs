//! Several commands on one folder at once, some of them killed. `DIFFLAB_RACES=2000` makes a long run of it.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use difflab_experiment::Results;

const EXPERIMENT: &str = "
runs: 2
iterations: 40
network: {ring: {nodes: 4}}
signals: {taps: 2, noise: {variance: 0.01}}
algorithms: {a: {adapt: {lms: {mu: 0.1}}}}
output: {formats: [svg]}
";

/// Each leaves other bytes, and another set of files.
const WRITERS: [&str; 4] = [
    "run e.yaml --out out",
    "run e.yaml --out out --set seed=2 --set output.formats=[tex,mat]",
    "run e.yaml --out out --set sweep=[{seed:\t[3,4]}]",
    "predict e.yaml --out out",
];
const PLOT: &str = "plot out --set title=Redrawn";
const READERS: [&str; 2] = ["compare out out --out comparison", "run out/manifest.json --out again"];
const USERS_FILES: [&str; 2] = ["notes.txt", "mine/notes.txt"];

type Files = BTreeMap<String, Vec<u8>>;

/// The draws of one race, which follow from its number.
struct Dice(DefaultHasher);

impl Dice {
    fn new(race: u32) -> Self {
        let mut state = DefaultHasher::new();
        race.hash(&mut state);
        Self(state)
    }

    fn below(&mut self, count: usize) -> usize {
        self.0.write_u8(0);
        (self.0.finish() % count as u64) as usize
    }

    fn part_of(&mut self, time: Duration) -> Duration {
        time * self.below(1000) as u32 / 1000
    }
}

fn start(home: &Path, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_difflab"));
    command.env("DIFFLAB_CACHE", "off");
    command.args(arguments.split(' ')).current_dir(home).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn complete(home: &Path, arguments: &str) {
    let output = start(home, arguments).wait_with_output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
}

fn new_home() -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("e.yaml"), EXPERIMENT).unwrap();
    home
}

/// The files directly in `out`, but for the user's.
fn result_files(home: &Path) -> Files {
    let paths = fs::read_dir(home.join("out")).into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.is_file() && !path.ends_with(USERS_FILES[0]));
    files.map(|path| (path.file_name().unwrap().to_str().unwrap().into(), fs::read(path).unwrap())).collect()
}

/// What a writer leaves when it is alone, before and after a plot.
fn alone(writer: &str) -> [Files; 2] {
    let home = new_home();
    [writer, PLOT].map(|command| {
        complete(home.path(), command);
        result_files(home.path())
    })
}

/// How the commands of all races ended.
#[derive(Debug, Default)]
struct Tally {
    finished: usize,
    refused: usize,
    killed: usize,
    moves_cut_short: usize,
}

/// Starts the commands at random times, and kills some. Only a busy or a still empty folder may stop one.
fn race(home: &Path, commands: &[&'static str], dice: &mut Dice, span: Duration, tally: &mut Tally) -> Vec<Ending> {
    let (had_result, with_kills) = (home.join("out/manifest.json").exists(), dice.below(2) == 0);
    let outputs: Vec<_> = std::thread::scope(|scope| {
        let launch = |&command: &&'static str| {
            let (delay, life) = (dice.part_of(span), dice.part_of(span));
            let is_doomed = with_kills && dice.below(2) == 0;
            scope.spawn(move || {
                std::thread::sleep(delay);
                let mut child = start(home, command);
                if is_doomed {
                    std::thread::sleep(life);
                    child.kill().unwrap();
                }
                (command, is_doomed, child.wait_with_output().unwrap())
            })
        };
        let threads: Vec<_> = commands.iter().map(launch).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let ending = |(command, is_doomed, output): (&str, bool, std::process::Output)| {
        let message = String::from_utf8_lossy(&output.stderr);
        let is_busy = message.contains("another difflab is writing") && !READERS.contains(&command);
        let is_early = !had_result && message.contains("expected a folder that difflab wrote");
        if output.status.success() {
            tally.finished += 1;
            Ending::Finished
        } else if is_busy || is_early {
            tally.refused += 1;
            Ending::Refused
        } else {
            assert!(is_doomed && !message.contains("error"), "{command}, among {commands:?}: {message}");
            tally.killed += 1;
            Ending::Killed
        }
    };
    outputs.into_iter().map(ending).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Finished,
    Refused,
    Killed,
}

#[test]
fn racing_commands_leave_one_whole_result() {
    let races = std::env::var("DIFFLAB_RACES").map_or(60, |count| count.parse().unwrap());
    let clock = Instant::now();
    let expected = WRITERS.map(alone);
    // About one and a half commands, on this machine as busy as it is.
    let span = clock.elapsed() / 5;
    let mut tally = Tally::default();
    for number in 0..races {
        let (scratch, dice) = (new_home(), &mut Dice::new(number));
        let (home, out) = (scratch.path(), scratch.path().join("out"));
        let earlier = (dice.below(4) > 0).then(|| WRITERS[dice.below(WRITERS.len())]);
        earlier.inspect(|writer| complete(home, writer));
        let users_files = &USERS_FILES[..dice.below(3)];
        for path in users_files.iter().map(|name| out.join(name)) {
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, "mine")).unwrap();
        }
        let writers = 2 + dice.below(3);
        let mut commands: Vec<_> = (0..writers).map(|_| WRITERS.get(dice.below(6)).copied().unwrap_or(PLOT)).collect();
        commands.extend(READERS.into_iter().filter(|_| earlier.is_some() && dice.below(2) == 0));

        let endings = race(home, &commands, dice, span, &mut tally);

        let ended = |command: &str, ending| commands.iter().zip(&endings).any(|(c, e)| *c == command && *e == ending);
        let is_replaced = WRITERS.iter().any(|writer| ended(writer, Ending::Finished));
        let may_be_last = |writer: &str| {
            ended(writer, Ending::Finished)
                || ended(writer, Ending::Killed)
                || (!is_replaced && earlier == Some(writer))
        };
        let possible = WRITERS.iter().zip(&expected).filter(|(writer, _)| may_be_last(writer));
        let possible: Vec<&Files> = possible.flat_map(|(_, files)| files).collect();
        let is_whole = || possible.contains(&&result_files(home));
        assert!(!out.join("manifest.json").exists() || is_whole(), "race {number}: a manifest is beside other files");
        tally.moves_cut_short += usize::from(out.join(".difflab/ready/manifest.json").exists());
        match Results::load(&out) {
            Ok(_) => assert!(is_whole(), "race {number}: {commands:?} left a mixture"),
            Err(error) => {
                assert!(earlier.is_none() && !is_replaced && result_files(home).is_empty(), "race {number}: {error}")
            }
        }
        complete(home, WRITERS[0]);
        assert!(result_files(home) == expected[0][0] && !out.join(".difflab").exists(), "race {number}");
        assert!(users_files.iter().all(|name| fs::read(out.join(name)).unwrap() == b"mine"), "race {number}");
    }
    println!("{races} races: {tally:?}");
}
