//! The thread pool. Tests that need a worker to take part need two threads, as `ABREAST_THREADS=2` gives anywhere.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use abreast_runtime::pool;

/// Runs `work` on a worker. The caller's own share waits for it, and tries again if other tests keep the worker busy.
fn on_a_worker(work: impl Fn() + Sync) {
    assert!(pool::threads() > 1, "set ABREAST_THREADS=2");
    let (caller, began) = (std::thread::current().id(), AtomicBool::new(false));
    for _ in 0..1000 {
        pool::run(2, &|index| {
            let start = Instant::now();
            while index == 0 && !began.load(SeqCst) && start.elapsed() < Duration::from_millis(20) {
                std::thread::yield_now();
            }
            if std::thread::current().id() != caller {
                began.store(true, SeqCst);
                work();
            }
        });
        if began.load(SeqCst) {
            return;
        }
    }
    panic!("no worker ever took part");
}

#[test]
fn each_share_runs_once_whoever_else_is_calling() {
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for round in 0..3000 {
                    let counts: Vec<_> = (0..round % 7).map(|_| AtomicU32::new(0)).collect();
                    pool::run(counts.len(), &|index| _ = counts[index].fetch_add(1, SeqCst));
                    assert!(counts.iter().all(|count| count.load(SeqCst) == 1));
                }
            });
        }
    });
}

#[test]
fn a_sleeping_worker_wakes_and_the_caller_waits_for_it() {
    for _ in 0..3 {
        let ended = AtomicBool::new(false);
        on_a_worker(|| {
            std::thread::sleep(Duration::from_millis(10));
            ended.store(true, SeqCst);
        });
        assert!(ended.load(SeqCst));
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_workers_panic_reaches_the_caller_and_the_worker_lives_on() {
    let payload = std::panic::catch_unwind(|| on_a_worker(|| std::panic::resume_unwind(Box::new(7)))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&7));
    on_a_worker(|| {});
}

#[test]
fn workers_block_signals_and_the_caller_does_not() {
    // SAFETY: the set is plain data, which the first call fills in.
    let is_blocked = |signal| unsafe {
        let mut mask = std::mem::zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), &mut mask);
        libc::sigismember(&mask, signal) == 1
    };
    let blocked = Mutex::new([false; 2]);
    on_a_worker(|| *blocked.lock().unwrap() = [libc::SIGINT, libc::SIGSEGV].map(is_blocked));
    assert_eq!(*blocked.lock().unwrap(), [true, false]);
    assert!(!is_blocked(libc::SIGINT));
}

/// The fork happens in a process that runs only this test, so that no other thread holds a lock at that moment.
#[test]
fn the_child_of_a_fork_gets_workers_of_its_own() {
    const ALONE: &str = "ABREAST_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        let output = command.args(["the_child_of_a_fork", "--test-threads=1"]).env(ALONE, "1").output().unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
    }
    on_a_worker(|| {});
    // SAFETY: the child leaves by `_exit`, and never returns to the test harness.
    let status = unsafe {
        let (child, mut status) = (libc::fork(), -1);
        if child == 0 {
            libc::_exit(std::panic::catch_unwind(|| on_a_worker(|| {})).is_err().into());
        }
        libc::waitpid(child, &mut status, 0);
        status
    };
    assert_eq!(status, 0);
}
