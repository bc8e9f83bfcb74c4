//! A progress bar on standard error, when that is a terminal.

use std::time::Duration;

use fluentcms_engine::Progress;
use fluentcms_migrate::{Stage, Status};
use indicatif::{ProgressBar, ProgressStyle};
use tokio::task::JoinHandle;

const COUNTING: &str = "{msg:10} [{bar:30}] {pos}/{len}";
const WORKING: &str = "{msg:10} {elapsed}";
const REDRAWN_EVERY: Duration = Duration::from_millis(100);

/// What is going on, how much of it is done, and its total, which is 0 if nothing is counted.
type Step = (&'static str, usize, usize);

/// Dropping it clears its line.
pub struct Bar {
    line: ProgressBar,
    follower: JoinHandle<()>,
}

impl Bar {
    pub fn of_rows(progress: Progress) -> Self {
        Self::following(move || match progress.read() {
            (_, 0) => ("Reading", 0, 0),
            (done, total) if done < total => ("Importing", done, total),
            _ => ("Storing", 0, 0),
        })
    }

    pub fn of_stages(status: Status) -> Self {
        Self::following(move || {
            let (stage, done, total) = status.read();
            let doing = match stage {
                Stage::Reading => "Reading",
                Stage::Converting => "Converting",
                Stage::Files => "Files",
                Stage::Comparing => "Comparing",
                Stage::Writing => "Writing",
            };
            (doing, done, total)
        })
    }

    fn following(read: impl Fn() -> Step + Send + 'static) -> Self {
        let line = ProgressBar::no_length().with_message("Reading");
        let followed = line.clone();
        let follower = tokio::spawn(async move {
            loop {
                tokio::time::sleep(REDRAWN_EVERY).await;
                show(&followed, read());
            }
        });
        Self { line, follower }
    }

    pub fn checking(&self) {
        self.follower.abort();
        show(&self.line, ("Checking", 0, 0));
        self.line.enable_steady_tick(REDRAWN_EVERY);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.follower.abort();
        self.line.finish_and_clear();
    }
}

fn show(line: &ProgressBar, (doing, done, total): Step) {
    let template = if done < total { COUNTING } else { WORKING };
    if let Ok(style) = ProgressStyle::with_template(template) {
        line.set_style(style.progress_chars("# "));
    }
    line.update(|state| {
        state.set_len(total as u64);
        state.set_pos(done as u64);
    });
    line.set_message(doing);
}

#[cfg(test)]
mod tests {
    use std::io;
    use std::sync::{Arc, Mutex};

    use indicatif::{ProgressDrawTarget, TermLike};

    use super::*;

    /// Keeps the last text that was drawn.
    #[derive(Clone, Debug, Default)]
    struct Terminal(Arc<Mutex<String>>);

    impl TermLike for Terminal {
        fn width(&self) -> u16 {
            80
        }

        fn write_str(&self, text: &str) -> io::Result<()> {
            if !text.trim().is_empty() {
                *self.0.lock().unwrap() = text.trim().to_owned();
            }
            Ok(())
        }

        fn write_line(&self, text: &str) -> io::Result<()> {
            self.write_str(text)
        }

        fn clear_line(&self) -> io::Result<()> {
            self.0.lock().unwrap().clear();
            Ok(())
        }

        fn move_cursor_up(&self, _: usize) -> io::Result<()> {
            Ok(())
        }

        fn move_cursor_down(&self, _: usize) -> io::Result<()> {
            Ok(())
        }

        fn move_cursor_right(&self, _: usize) -> io::Result<()> {
            Ok(())
        }

        fn move_cursor_left(&self, _: usize) -> io::Result<()> {
            Ok(())
        }

        fn flush(&self) -> io::Result<()> {
            Ok(())
        }
    }

    #[tokio::test]
    async fn the_line_follows_the_work() {
        let terminal = Terminal::default();
        let drawn = || terminal.0.lock().unwrap().clone();
        let shows = async |start: &str| {
            for _ in 0..100 {
                if drawn().starts_with(start) {
                    return;
                }
                tokio::time::sleep(REDRAWN_EVERY).await;
            }
            panic!("{:?} does not start with {start:?}", drawn());
        };
        let progress = Progress::default();
        let bar = Bar::of_rows(progress.clone());
        let target = ProgressDrawTarget::term_like(Box::new(terminal.clone()));
        bar.line.set_draw_target(target);

        shows("Reading").await;
        progress.expect(100);
        progress.reach(10);
        shows("Importing  [###                           ] 10/100").await;
        progress.reach(100);
        shows("Storing").await;
        bar.checking();
        shows("Checking").await;
        drop(bar);
        assert_eq!(drawn(), "");
    }
}
