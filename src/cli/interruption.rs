//! Deletes unfinished output when a signal such as Ctrl+C's ends the process.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The files to delete. An interruption waits for as long as the list is held.
pub fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    #[cfg(unix)]
    {
        static WATCH: std::sync::Once = std::sync::Once::new();
        WATCH.call_once(unix::watch);
    }
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
mod unix {
    use libc::{SIG_IGN, SIGHUP, SIGINT, SIGTERM, SIGXFSZ, c_int};
    use signal_hook::iterator::Signals;

    pub fn watch() {
        // A file that outgrows the shell's limit then fails as on a full disk.
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(SIGXFSZ, SIG_IGN) };
        let heeded = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
        let Ok(mut signals) = Signals::new(heeded) else { return };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                let drafts = super::drafts();
                for draft in drafts.iter() {
                    // One that has taken its place, or has failed, is gone already.
                    let _ = std::fs::remove_file(draft);
                }
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }

    /// What `nohup` or a shell has switched off stays off.
    fn is_ignored(signal: c_int) -> bool {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reports the old.
        unsafe {
            let mut old: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut old) == 0 && old.sa_sigaction == SIG_IGN
        }
    }
}
