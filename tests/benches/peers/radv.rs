//! AMD's compiler, in a process of its own, since some valid modules keep it busy for ever.

use shader_tests::vulkan::Cost;
use shader_tests::{seeded, validate};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

/// The argument with which the benchmark starts itself to [`serve`].
pub(crate) const SERVE: &str = "--serve-radv";

/// The slowest module that it finishes takes a few seconds.
const PATIENCE: Duration = Duration::from_secs(30);

/// A running process that builds pipelines for a Radeon RX 6800, which need not be there.
pub(crate) struct Radv {
    process: Child,
    answers: Receiver<String>,
}

impl Radv {
    pub(crate) fn start() -> Radv {
        let driver = format!("/usr/share/vulkan/icd.d/radeon_icd.{}.json", std::env::consts::ARCH);
        let mut process = Command::new(std::env::current_exe().expect("the benchmark has a path"))
            .arg(SERVE)
            .envs([("VK_ICD_FILENAMES", &*driver), ("RADV_FORCE_FAMILY", "navi21")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the benchmark starts itself");
        let lines = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        let (sender, answers) = channel();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|it| sender.send(it)));
        Radv { process, answers }
    }

    /// The cost of a valid module, or why it has none.
    pub(crate) fn cost(&mut self, module: &[u32]) -> Result<Cost, String> {
        let file = tempfile::NamedTempFile::new().expect("there is a folder for temporary files");
        std::fs::write(&file, validate::to_bytes(module)).expect("the folder is writable");
        let questions = self.process.stdin.as_mut().expect("it is piped");
        writeln!(questions, "{}", file.path().display()).expect("the process is running");
        let answer = self.answers.recv_timeout(PATIENCE).map_err(|failure| {
            *self = Radv::start();
            match failure {
                RecvTimeoutError::Timeout => "the driver does not finish",
                RecvTimeoutError::Disconnected => "the driver is missing or crashes",
            }
        })?;
        let parse = |(instructions, registers): (&str, &str)| {
            Some(Cost {
                instructions: instructions.parse().ok()?,
                registers: registers.parse().ok()?,
            })
        };
        answer.split_once(' ').and_then(parse).ok_or(answer)
    }
}

impl Drop for Radv {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

/// Answers each path on standard input with two counts, or with the reason for having none.
pub(crate) fn serve() {
    for path in std::io::stdin().lines().map_while(Result::ok) {
        let module = validate::to_words(&std::fs::read(path).expect("the module was written"));
        match seeded::cost(&module) {
            Ok(Cost { instructions, registers }) => println!("{instructions} {registers}"),
            Err(error) => println!("{}", error.to_string().replace('\n', " ")),
        }
    }
}
