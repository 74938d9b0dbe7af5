//! Characters that the built-in font lacks, such as Chinese, drawn by the browser in the system's
//! fonts.

use egui::epaint::text::{GlyphBitmap, GlyphRasterizer, GlyphRasterizerRequest, RasterizedGlyph};
use egui::{ColorImage, vec2};

use crate::page;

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
    context.add_glyph_rasterizer(GlyphRasterizer::new("browser", rasterize));
}
