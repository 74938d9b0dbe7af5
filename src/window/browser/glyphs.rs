//! Characters that the built-in font lacks, such as Chinese, drawn by the browser in the system's
//! fonts.

use egui::epaint::text::{GlyphBitmap, GlyphRasterizer, GlyphRasterizerRequest, RasterizedGlyph};
use egui::{ColorImage, FontData, FontDefinitions, FontFamily, vec2};

use crate::system::page;

fn rasterize(request: &GlyphRasterizerRequest) -> Option<RasterizedGlyph> {
    let glyph = page::draw_glyph(request.cluster, request.font_size_px)?;
    let size = [glyph.width(), glyph.height()];
    let bitmap = GlyphBitmap {
        image: ColorImage::from_rgba_unmultiplied(size, &glyph.pixels()),
        offset_px: vec2(-glyph.left(), -glyph.ascent()),
        is_color: false,
    };
    Some(RasterizedGlyph { bitmap, advance_px: glyph.advance() })
}

pub fn use_system_fonts(context: &egui::Context) {
    // The page carries only one of egui's fonts, to keep its download short.
    let mut fonts = FontDefinitions::empty();
    let font = FontData::from_static(crate::render::lettering::FONT_FILE);
    fonts.font_data.insert("Ubuntu".into(), font.into());
    for family in [FontFamily::Proportional, FontFamily::Monospace] {
        fonts.families.insert(family, vec!["Ubuntu".into()]);
    }
    context.set_fonts(fonts);
    context.add_glyph_rasterizer(GlyphRasterizer::new("browser", rasterize));
}
