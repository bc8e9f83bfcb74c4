//! A progress bar on standard error, when that is a terminal.

use std::time::Duration;

use fluentcms_engine::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use tokio::task::JoinHandle;

const READING: &str = "Reading the file";
const COUNTING: &str = "{msg:9} [{bar:30}] {pos}/{len} rows";
const REDRAWN_EVERY: Duration = Duration::from_millis(100);

/// Dropping it clears its line.
pub struct Bar {
    line: ProgressBar,
    progress: Progress,
    follower: JoinHandle<()>,
}

impl Bar {
    pub fn following(progress: Progress) -> Self {
        let line = ProgressBar::no_length().with_style(style(READING));
        let follower = tokio::spawn(follow(line.clone(), progress.clone()));
        Self {
            line,
            progress,
            follower,
        }
    }

    pub fn checking(&self) {
        self.follower.abort();
        show(&self.line, self.progress.read());
        self.line.set_message("Checking");
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.follower.abort();
        self.line.finish_and_clear();
    }
}

async fn follow(line: ProgressBar, progress: Progress) {
    loop {
        tokio::time::sleep(REDRAWN_EVERY).await;
        show(&line, progress.read());
    }
}

fn show(line: &ProgressBar, (done, total): (usize, usize)) {
    if total == 0 {
        line.tick();
        return;
    }
    line.set_length(total as u64);
    line.set_position(done as u64);
    line.set_style(style(COUNTING));
    line.set_message(if done < total { "Importing" } else { "Storing" });
}

fn style(template: &str) -> ProgressStyle {
    match ProgressStyle::with_template(template) {
        Ok(style) => style.progress_chars("# "),
        Err(_) => ProgressStyle::default_bar(),
    }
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
        let progress = Progress::default();
        let bar = Bar::following(progress.clone());
        let target = ProgressDrawTarget::term_like(Box::new(terminal.clone()));
        bar.line.set_draw_target(target);

        show(&bar.line, (0, 0));
        assert_eq!(drawn(), "Reading the file");
        show(&bar.line, (10, 100));
        assert_eq!(
            drawn(),
            "Importing [###                           ] 10/100 rows"
        );
        progress.expect(5);
        progress.reach(5);
        bar.checking();
        assert_eq!(
            drawn(),
            "Checking  [##############################] 5/5 rows"
        );
        drop(bar);
        assert_eq!(drawn(), "");
    }
}
