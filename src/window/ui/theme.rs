//! The interface's colours, type and spacing. It is dark or light to match the palette.

use egui::{
    Button, Color32, CornerRadius, FontId, Frame, Margin, RichText, Stroke, TextStyle, vec2,
};

use crate::render::{Colour, Palette};

/// Narrower than this many points, the interface is laid out for a phone.
pub const PHONE: f32 = 520.0;

/// The least side of a control that is pressed by a finger, in points.
const FINGER: f32 = 44.0;

pub fn colour(Colour([r, g, b]): Colour) -> Color32 {
    Color32::from_rgb(r, g, b)
}

const fn hex(rgb: u32) -> Color32 {
    let [_, r, g, b] = rgb.to_be_bytes();
    Color32::from_rgb(r, g, b)
}

#[derive(Clone, Copy, PartialEq)]
pub struct Theme {
    light: bool,
    /// Whether controls are sized for fingers.
    pub is_touch: bool,
    pub panel: Color32,
    pub well: Color32,
    pub raised: Color32,
    pub line: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    /// Selections, the cursor and floating pastes.
    pub mark: Color32,
    pub good: Color32,
    pub bad: Color32,
}

impl Theme {
    pub fn of(palette: &Palette, is_touch: bool) -> Self {
        let light = palette.background.is_light();
        let pick = |on_dark, on_light| hex(if light { on_light } else { on_dark });
        Self {
            light,
            is_touch,
            panel: pick(0x17171e, 0xf0eee8),
            well: pick(0x0d0d12, 0xffffff),
            raised: pick(0x272731, 0xdfdcd3),
            line: pick(0x2e2e3a, 0xcbc8be),
            text: pick(0xececf2, 0x14141c),
            weak: pick(0xa2a2b4, 0x55555f),
            accent: pick(0xff9b3d, 0xb84a00),
            mark: pick(0x5cd0ff, 0x0068c8),
            good: pick(0x4fe08a, 0x08803a),
            bad: pick(0xff7070, 0xc01818),
        }
    }

    /// The size of a button with only an icon.
    pub fn control(self) -> egui::Vec2 {
        if self.is_touch { vec2(FINGER, FINGER) } else { vec2(28.0, 26.0) }
    }

    /// Whether a window of this width has one menu, and its play controls along the bottom.
    pub fn is_compact(self, width: f32) -> bool {
        width < if self.is_touch { 2.0 * PHONE } else { PHONE }
    }

    pub fn install(self, context: &egui::Context) {
        context.set_theme(if self.light { egui::Theme::Light } else { egui::Theme::Dark });
        context.global_style_mut(|style| {
            let sizes = [
                (TextStyle::Body, 14.0),
                (TextStyle::Button, 14.0),
                (TextStyle::Small, 12.0),
                (TextStyle::Heading, 19.0),
            ];
            style.text_styles.extend(sizes.map(|(text, size)| (text, FontId::proportional(size))));
            // A fade takes many frames, and on a slow adapter leaves a dialog see-through for a
            // while.
            style.animation_time = 0.0;
            style.interaction.selectable_labels = false;
            style.spacing.item_spacing = vec2(6.0, 6.0);
            style.spacing.button_padding = vec2(if self.is_touch { 15.0 } else { 9.0 }, 4.0);
            style.spacing.interact_size =
                if self.is_touch { self.control() } else { vec2(40.0, 24.0) };
            // A bar that shows only under the pointer would hide that there is more to see.
            style.spacing.scroll = egui::style::ScrollStyle::solid();
            style.spacing.scroll.foreground_color = true;
            style.spacing.scroll.bar_width = 4.0;
            style.spacing.slider_rail_height = 4.0;

            let visuals = &mut style.visuals;
            visuals.panel_fill = self.panel;
            visuals.window_fill = self.panel;
            visuals.extreme_bg_color = self.well;
            visuals.window_stroke = Stroke::new(1.0, self.line);
            visuals.weak_text_color = Some(self.weak);
            visuals.hyperlink_color = self.mark;
            visuals.selection.bg_fill = self.panel.lerp_to_gamma(self.accent, 0.24);
            visuals.selection.stroke = Stroke::new(1.0, self.accent);
            visuals.slider_trailing_fill = true;
            visuals.handle_shape = egui::style::HandleShape::Circle;
            // A blinking caret would keep an idle window drawing.
            visuals.text_cursor.blink = false;
            let widgets = &mut visuals.widgets;
            let lit = self.raised.lerp_to_gamma(self.text, 0.12);
            let states = [
                &mut widgets.noninteractive,
                &mut widgets.inactive,
                &mut widgets.hovered,
                &mut widgets.active,
                &mut widgets.open,
            ];
            for (state, fill) in states.into_iter().zip([self.panel, self.raised, lit, lit, lit]) {
                state.bg_fill = fill;
                state.weak_bg_fill = fill;
                state.corner_radius = CornerRadius::same(5);
                state.fg_stroke = Stroke::new(1.0, self.text);
            }
            widgets.noninteractive.bg_stroke = Stroke::new(1.0, self.line);
        });
    }

    pub fn bar(self) -> Frame {
        let margin = if self.is_touch { Margin::symmetric(6, 2) } else { Margin::symmetric(10, 6) };
        Frame::new().fill(self.panel).inner_margin(margin)
    }

    /// The bar along the bottom, which has only text and a timeline unless it is for fingers.
    pub fn low_bar(self) -> Frame {
        if self.is_touch { self.bar() } else { self.bar().inner_margin(Margin::symmetric(10, 3)) }
    }

    pub fn side(self) -> Frame {
        Frame::new().fill(self.panel).inner_margin(12)
    }

    /// Something that floats over the world.
    pub fn card(self) -> Frame {
        Frame::new()
            .fill(self.panel)
            .stroke(Stroke::new(1.0, self.line))
            .corner_radius(8)
            .inner_margin(Margin::symmetric(14, 9))
    }

    /// The button that Enter presses.
    pub fn primary(self, label: &str) -> Button<'static> {
        Button::new(RichText::new(label).color(self.well))
            .fill(self.accent)
            .min_size(vec2(64.0, 0.0))
    }

    pub fn caption(self, text: &str) -> RichText {
        RichText::new(text.to_uppercase()).small().color(self.accent).extra_letter_spacing(0.8)
    }
}
