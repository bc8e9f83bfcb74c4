//! A progress bar on standard error, when that is a terminal.

use std::io::{IsTerminal, Write, stderr};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use fluentcms_engine::Progress;

const WIDTH: usize = 30;
const REDRAWN_EVERY: Duration = Duration::from_millis(100);

/// Dropping it clears its line.
pub struct Bar(Option<(Sender<()>, JoinHandle<()>)>);

impl Bar {
    pub fn following(progress: Progress) -> Self {
        if !stderr().is_terminal() {
            return Self(None);
        }
        let (sender, receiver) = channel();
        let painter = thread::spawn(move || {
            let mut is_checking = false;
            loop {
                match receiver.recv_timeout(REDRAWN_EVERY) {
                    Ok(()) => is_checking = true,
                    Err(RecvTimeoutError::Timeout) => draw(&line(progress.read(), is_checking)),
                    Err(RecvTimeoutError::Disconnected) => return draw(""),
                }
            }
        });
        Self(Some((sender, painter)))
    }

    pub fn checking(&self) {
        if let Some((sender, _)) = &self.0 {
            sender.send(()).ok();
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some((sender, painter)) = self.0.take() {
            drop(sender);
            painter.join().ok();
        }
    }
}

fn line((done, total): (usize, usize), is_checking: bool) -> String {
    let Some(filled) = (WIDTH * done.min(total)).checked_div(total) else {
        return "Reading the file".to_owned();
    };
    let doing = match is_checking {
        true => "Checking",
        false if done < total => "Importing",
        false => "Storing",
    };
    format!(
        "{doing:9} [{:WIDTH$}] {done}/{total} rows",
        "#".repeat(filled)
    )
}

fn draw(line: &str) {
    write!(stderr(), "\r{line:70}\r").ok();
}

#[cfg(test)]
mod tests {
    use super::line;

    #[test]
    fn the_line_follows_the_work() {
        assert_eq!(line((0, 0), false), "Reading the file");
        assert_eq!(
            line((10, 100), false),
            "Importing [###                           ] 10/100 rows"
        );
        assert_eq!(
            line((5, 5), true),
            "Checking  [##############################] 5/5 rows"
        );
    }
}
