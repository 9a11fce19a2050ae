//! A keeper, as olmscan holds it.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};

use super::{Message, Plan};

/// When this is dropped, the keeper and all of its programs have ended, and have been heard.
pub struct Running {
    keeper: Child,
    listener: Option<JoinHandle<()>>,
}

impl Running {
    pub(super) fn start(
        mut command: Command,
        plan: &Plan,
        mut hear: impl FnMut(Message) + Send + 'static,
    ) -> Result<Self> {
        let (output, to_output) = io::pipe()?;
        command.stdin(Stdio::piped());
        command.stdout(to_output.try_clone()?).stderr(to_output);
        let mut keeper = command.spawn().context("cannot start the sandbox")?;
        if let Some(input) = &mut keeper.stdin {
            // If it has ended already, its output says why.
            let _ = writeln!(input, "{}", serde_json::to_string(plan)?);
        }
        let listener = thread::spawn(move || {
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                // Anything else is a complaint of bubblewrap's.
                hear(serde_json::from_str(&line).unwrap_or(Message::Failed(line)));
            }
            hear(Message::Failed("the sandbox has ended".to_owned()));
        });
        Ok(Self {
            keeper,
            listener: Some(listener),
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // To wait closes its input first, which is what ends it.
        let _ = self.keeper.wait();
        if let Some(listener) = self.listener.take() {
            let _ = listener.join();
        }
    }
}
