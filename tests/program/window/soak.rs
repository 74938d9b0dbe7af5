//! Random input at the real window. `SOAK_SECONDS=600` makes it a long soak.

use std::time::{Duration, Instant};

use super::desktop::Desktop;

const KEYS: &str = "Return Return space Tab b plus plus minus r m g bracketleft bracketright Left Up shift+Right shift+Down f t l c \
    w i F2 F4 F5 e ctrl+a ctrl+c ctrl+x ctrl+v Delete less greater x y ctrl+z ctrl+z ctrl+y ctrl+5 ctrl+n ctrl+shift+o p alt+r \
    alt+Left alt+shift+Down period ctrl+d ctrl+shift+v shift+m s shift+f shift+r shift+i o a 0 1 ctrl+Tab ctrl+t ctrl+w ctrl+w \
    shift+n h Escape Escape Escape Escape Escape ctrl+minus ctrl+equal";

/// Three worlds (the present one, its replacement and one being identified), the history, and what
/// the driver and its compiled shaders take.
const MOST_MIB: u64 = 3 * 64 + 512 + 300;

#[test]
fn random_commands_neither_crash_it_nor_outgrow_the_budgets() {
    let seconds = std::env::var("SOAK_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let mut desktop = Desktop::open("--memory 64M");
    let mut rng = fastrand::Rng::with_seed(9);
    let keys: Vec<_> = KEYS.split_whitespace().collect();
    let end = Instant::now() + Duration::from_secs(seconds);
    let memory = |desktop: &Desktop, field| desktop.program.as_ref().unwrap().mebibytes(field);
    for round in (0..).take_while(|&round| round < 300 || Instant::now() < end) {
        // The menus are left out, since Quit is among them.
        let [from, to] =
            [0; 2].map(|_| format!("mousemove {} {}", rng.u32(0..1280), rng.u32(90..720)));
        desktop.xdo(&match rng.u8(0..10) {
            0 | 1 => format!("{from} mousedown 1 {to} mouseup 1 sleep 0.04"),
            2 => format!("{from} click {} sleep 0.04", rng.u8(2..6)),
            _ => format!("key {} sleep 0.04", rng.choice(&keys).unwrap()),
        });
        assert!(
            desktop.program.as_mut().unwrap().0.try_wait().unwrap().is_none(),
            "round {round}: {}",
            desktop.log()
        );
        if round % 500 == 0 {
            println!("round {round}: {} MiB", memory(&desktop, "VmRSS"));
        }
    }
    println!("peak: {} MiB", memory(&desktop, "VmHWM"));
    assert!(memory(&desktop, "VmHWM") < MOST_MIB && desktop.log().is_empty(), "{}", desktop.log());
}
