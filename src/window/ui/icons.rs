//! The icons, as strokes on a grid of 16 by 16 points, and the buttons that carry them.
//!
//! A whole icon font would take the web page over its limit of size, and `egui-phosphor`, which can
//! cut one down, needs an older egui.

use egui::{Color32, Pos2, Response, Sense, Shape, Stroke, TextStyle, Ui, WidgetInfo, vec2};

use self::Part::{Line, Ring, Solid};
use super::theme::Theme;

type Path = &'static [[f32; 2]];

#[derive(Clone, Copy)]
enum Part {
    Line(Path),
    /// A convex shape.
    Solid(Path),
    Ring([f32; 2], f32),
}

#[derive(Clone, Copy)]
pub struct Icon(&'static [Part]);

impl Icon {
    pub const RUN: Self = Self(&[Solid(&[[4., 2.], [14., 8.], [4., 14.]])]);
    pub const PAUSE: Self = Self(&[
        Solid(&[[3., 2.], [7., 2.], [7., 14.], [3., 14.]]),
        Solid(&[[9., 2.], [13., 2.], [13., 14.], [9., 14.]]),
    ]);
    pub const STEP: Self =
        Self(&[Solid(&[[3., 3.], [11., 8.], [3., 13.]]), Line(&[[12.5, 3.], [12.5, 13.]])]);
    pub const BACK: Self =
        Self(&[Solid(&[[13., 3.], [13., 13.], [5., 8.]]), Line(&[[3.5, 3.], [3.5, 13.]])]);
    pub const RESET: Self = Self(&[
        Solid(&[[15., 3.], [15., 13.], [8.5, 8.]]),
        Solid(&[[9., 3.], [9., 13.], [2.5, 8.]]),
        Line(&[[1.5, 3.], [1.5, 13.]]),
    ]);
    pub const UNDO: Self = Self(&[
        Line(&[[4., 5.5], [10.5, 5.5], [13.5, 7.5], [13.5, 11.5], [10.5, 13.5], [5., 13.5]]),
        Solid(&[[1., 5.5], [5.5, 1.5], [5.5, 9.5]]),
    ]);
    pub const DRAW: Self = Self(&[
        Line(&[[2., 14.], [3., 10.], [11., 2.], [14., 5.], [6., 13.], [2., 14.]]),
        Line(&[[9., 4.], [12., 7.]]),
    ]);
    pub const SELECT: Self = Self(&[
        Line(&[[2.5, 5.], [2.5, 2.5], [5., 2.5]]),
        Line(&[[11., 2.5], [13.5, 2.5], [13.5, 5.]]),
        Line(&[[13.5, 11.], [13.5, 13.5], [11., 13.5]]),
        Line(&[[5., 13.5], [2.5, 13.5], [2.5, 11.]]),
        Line(&[[7., 2.5], [9., 2.5]]),
        Line(&[[7., 13.5], [9., 13.5]]),
        Line(&[[2.5, 7.], [2.5, 9.]]),
        Line(&[[13.5, 7.], [13.5, 9.]]),
    ]);
    pub const PAN: Self = Self(&[
        Line(&[[8., 3.], [8., 13.]]),
        Line(&[[3., 8.], [13., 8.]]),
        Solid(&[[8., 0.], [10.5, 3.5], [5.5, 3.5]]),
        Solid(&[[8., 16.], [5.5, 12.5], [10.5, 12.5]]),
        Solid(&[[0., 8.], [3.5, 5.5], [3.5, 10.5]]),
        Solid(&[[16., 8.], [12.5, 10.5], [12.5, 5.5]]),
    ]);
    pub const LABEL: Self =
        Self(&[Line(&[[2.5, 14.], [8., 2.], [13.5, 14.]]), Line(&[[4.5, 10.], [11.5, 10.]])]);
    pub const FIT: Self = Self(&[
        Line(&[[9.5, 2.5], [13.5, 2.5], [13.5, 6.5]]),
        Line(&[[13.5, 2.5], [9.5, 6.5]]),
        Line(&[[6.5, 13.5], [2.5, 13.5], [2.5, 9.5]]),
        Line(&[[2.5, 13.5], [6.5, 9.5]]),
    ]);
    pub const FOLLOW: Self = Self(&[
        Ring([8., 8.], 5.),
        Ring([8., 8.], 0.8),
        Line(&[[8., 0.5], [8., 3.]]),
        Line(&[[8., 13.], [8., 15.5]]),
        Line(&[[0.5, 8.], [3., 8.]]),
        Line(&[[13., 8.], [15.5, 8.]]),
    ]);
    pub const EXPLAIN: Self = Self(&[
        Line(&[
            [1.5, 2.5],
            [14.5, 2.5],
            [14.5, 11.5],
            [8., 11.5],
            [4.5, 14.5],
            [4.5, 11.5],
            [1.5, 11.5],
            [1.5, 2.5],
        ]),
        Line(&[[4.5, 5.5], [11.5, 5.5]]),
        Line(&[[4.5, 8.5], [9., 8.5]]),
    ]);
    pub const LIBRARY: Self = Self(&[Line(&[
        [8., 4.],
        [8., 14.],
        [1.5, 12.5],
        [1.5, 2.5],
        [8., 4.],
        [14.5, 2.5],
        [14.5, 12.5],
        [8., 14.],
    ])]);
    pub const INFORMATION: Self =
        Self(&[Ring([8., 8.], 6.5), Line(&[[8., 7.], [8., 11.5]]), Ring([8., 4.8], 0.3)]);
    pub const HISTORY: Self = Self(&[
        Line(&[[1.5, 2.], [1.5, 13.5], [15., 13.5]]),
        Line(&[[4., 10.5], [7., 5.5], [10., 8.5], [14.5, 3.]]),
    ]);
    pub const LEFT: Self = Self(&[Line(&[[10., 3.5], [5.5, 8.], [10., 12.5]])]);
    pub const RIGHT: Self = Self(&[Line(&[[6., 3.5], [10.5, 8.], [6., 12.5]])]);
    pub const UP: Self = Self(&[Line(&[[3.5, 10.], [8., 5.5], [12.5, 10.]])]);
    pub const DOWN: Self = Self(&[Line(&[[3.5, 6.], [8., 10.5], [12.5, 6.]])]);
    pub const TURN_LEFT: Self = Self(&[
        Line(&[[13., 14.], [13., 9.], [12., 6.6], [9.5, 5.5], [5., 5.5]]),
        Solid(&[[1., 5.5], [6., 1.5], [6., 9.5]]),
    ]);
    pub const TURN_RIGHT: Self = Self(&[
        Line(&[[3., 14.], [3., 9.], [4., 6.6], [6.5, 5.5], [11., 5.5]]),
        Solid(&[[15., 5.5], [10., 9.5], [10., 1.5]]),
    ]);
    pub const FLIP_ACROSS: Self = Self(&[
        Solid(&[[6.5, 2.], [6.5, 13.], [0.5, 13.]]),
        Line(&[[10., 3.], [15., 12.5], [10., 12.5], [10., 3.]]),
    ]);
    pub const FLIP_DOWN: Self = Self(&[
        Solid(&[[3., 0.5], [14., 6.5], [3., 6.5]]),
        Line(&[[13., 10.], [3.5, 15.], [3.5, 10.], [13., 10.]]),
    ]);
    pub const DUPLICATE: Self = Self(&[
        Line(&[[5.5, 5.5], [14.5, 5.5], [14.5, 14.5], [5.5, 14.5], [5.5, 5.5]]),
        Line(&[[1.5, 11.], [1.5, 1.5], [11., 1.5]]),
    ]);
    pub const ERASE: Self = Self(&[
        Line(&[[2., 4.5], [14., 4.5]]),
        Line(&[[6., 4.], [6., 2.], [10., 2.], [10., 4.]]),
        Line(&[[3.5, 5.], [4.5, 14.5], [11.5, 14.5], [12.5, 5.]]),
    ]);
    pub const CLOSE: Self =
        Self(&[Line(&[[4.5, 4.5], [11.5, 11.5]]), Line(&[[11.5, 4.5], [4.5, 11.5]])]);
    pub const OPEN: Self = Self(&[
        Line(&[[7., 3.5], [2.5, 3.5], [2.5, 13.5], [12.5, 13.5], [12.5, 9.]]),
        Line(&[[10., 1.5], [14.5, 1.5], [14.5, 6.]]),
        Line(&[[14.5, 1.5], [7.5, 8.5]]),
    ]);
    pub const ADD: Self = Self(&[Line(&[[8., 3.], [8., 13.]]), Line(&[[3., 8.], [13., 8.]])]);
}

const SIDE: f32 = 16.0;

impl Icon {
    fn paint(self, ui: &Ui, corner: Pos2, ink: Color32) {
        let place = |&[x, y]: &[f32; 2]| corner.round() + vec2(x, y);
        let stroke = Stroke::new(1.4, ink);
        ui.painter().extend(self.0.iter().map(|part| match part {
            Line(path) => Shape::line(path.iter().map(place).collect(), stroke),
            Solid(path) => {
                Shape::convex_polygon(path.iter().map(place).collect(), ink, Stroke::NONE)
            }
            Ring(centre, radius) => Shape::circle_stroke(place(centre), *radius, stroke),
        }));
    }
}

/// What a button is for, which decides how it looks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The one that stands out.
    Primary,
    Action,
    /// A tool or a mode, which is filled while it is in use.
    Switch {
        is_on: bool,
    },
    /// Shows a panel, and is underlined while that is open.
    Panel {
        is_open: bool,
    },
}

/// A button with an icon, and beside it a label unless that is empty.
pub fn button(ui: &mut Ui, theme: Theme, icon: Icon, label: &str, role: Role) -> Response {
    let text = ui.painter().layout_no_wrap(
        label.into(),
        TextStyle::Button.resolve(ui.style()),
        Color32::PLACEHOLDER,
    );
    let content = SIDE + if label.is_empty() { 0.0 } else { 6.0 + text.size().x };
    let width = if role == Role::Primary { 72.0 } else { content + 12.0 };
    let size = vec2(width, 0.0).max(theme.control());
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| match role {
        Role::Switch { is_on } | Role::Panel { is_open: is_on } => {
            WidgetInfo::selected(egui::Role::Button, ui.is_enabled(), is_on, label)
        }
        _ => WidgetInfo::labeled(egui::Role::Button, ui.is_enabled(), label),
    });
    let is_pointed_at = response.hovered() || response.has_focus();
    let under_pointer = if is_pointed_at { theme.raised } else { Color32::TRANSPARENT };
    let (fill, ink) = match role {
        Role::Primary => (theme.accent, theme.well),
        Role::Switch { is_on: true } => {
            (theme.panel.lerp_to_gamma(theme.accent, 0.24), theme.accent)
        }
        Role::Action | Role::Switch { is_on: false } | Role::Panel { is_open: true } => {
            (under_pointer, theme.text)
        }
        Role::Panel { is_open: false } => (under_pointer, theme.weak),
    };
    ui.painter().rect_filled(rect, 5.0, fill);
    if role == (Role::Panel { is_open: true }) {
        ui.painter().hline(
            rect.x_range().shrink(4.0),
            rect.bottom(),
            Stroke::new(2.0, theme.accent),
        );
    }
    let start = rect.center() - vec2(content, 0.0) / 2.0;
    icon.paint(ui, start - vec2(0.0, SIDE / 2.0), ink);
    ui.painter().galley(start + vec2(SIDE + 6.0, -text.size().y / 2.0), text, ink);
    response
}

/// A thin line between groups of buttons.
pub fn divider(ui: &mut Ui, theme: Theme) {
    let (rect, _) = ui.allocate_exact_size(vec2(9.0, 18.0), Sense::hover());
    ui.painter().vline(rect.center().x, rect.y_range(), Stroke::new(1.0, theme.line));
}
