//! PDF and PNG from a figure's SVG, with the bundled fonts and none of the system's.

use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, TextStr};
use resvg::{tiny_skia, usvg};

const POINTS_PER_INCH: f32 = 72.0;
/// What IEEE asks of line art.
const PRINT_DPI: f32 = 600.0;
/// Bounds the memory that a very tall figure takes, at the cost of its resolution.
const MAX_PIXELS: f32 = 50e6;

/// Why an SVG could not be converted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("cannot convert the figure: {0}")]
pub struct Error(String);

pub fn failed(cause: impl ToString) -> Error {
    Error(cause.to_string())
}

/// The drawing, measured in points, and its title.
fn parse(svg: &str) -> Result<(usvg::Tree, String), Error> {
    let mut options = usvg::Options { dpi: POINTS_PER_INCH, ..Default::default() };
    let fonts = options.fontdb_mut();
    for file in crate::font::files() {
        fonts.load_font_source(usvg::fontdb::Source::Binary(std::sync::Arc::new(file)));
    }
    fonts.set_serif_family("DejaVu Serif");
    fonts.set_sans_serif_family("DejaVu Sans");
    // usvg loses letters where two faces of one line differ in their accents or ligatures. A run with an `x` of its own
    // is shaped alone.
    let svg = svg.replace("<tspan data-x=", "<tspan x=");
    let document = usvg::roxmltree::Document::parse(&svg).map_err(failed)?;
    let title = document.descendants().find(|node| node.has_tag_name("title")).and_then(|node| node.text());
    Ok((usvg::Tree::from_xmltree(&document, &options).map_err(failed)?, title.unwrap_or_default().to_owned()))
}

/// A one-page PDF of the figure's true size, with the font embedded and the text selectable.
///
/// # Errors
/// If `svg` is not an SVG document.
pub fn pdf(svg: &str) -> Result<Vec<u8>, Error> {
    let (tree, title) = parse(svg)?;
    let (width, height) = (tree.size().width(), tree.size().height());

    // `svg2pdf::to_pdf` cannot record a title, so the page around the drawing is written here.
    let (chunk, drawing) = svg2pdf::to_chunk(&tree, svg2pdf::ConversionOptions::default()).map_err(failed)?;
    let last = chunk.refs().map(Ref::get).max().unwrap_or(0);
    let [catalog, pages, page, contents, info] = [1, 2, 3, 4, 5].map(|offset| Ref::new(last + offset));
    let name = Name(b"Figure");
    let mut content = Content::new();
    content.transform([width, 0.0, 0.0, height, 0.0, 0.0]).x_object(name);

    let mut pdf = Pdf::new();
    pdf.extend(&chunk);
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    let mut page = pdf.page(page);
    page.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(contents);
    page.resources().x_objects().pair(name, drawing);
    page.finish();
    pdf.stream(contents, &content.finish());
    pdf.document_info(info).title(TextStr(&title));
    Ok(with_sorted_resources(&pdf.finish()))
}

/// svg2pdf lists resources in the order of a hash map, which differs between runs. Sorting each list moves no object.
fn with_sorted_resources(pdf: &[u8]) -> Vec<u8> {
    let is_resource = |line: &[u8]| {
        matches!(line.trim_ascii_start(), [b'/', b'a'..=b'z', b'a'..=b'z', b'0'..=b'9', ..])
            && line.starts_with(b"    ")
    };
    let mut lines: Vec<&[u8]> = pdf.split(|&byte| byte == b'\n').collect();
    lines.chunk_by_mut(|a, b| is_resource(a) && is_resource(b)).for_each(<[_]>::sort_unstable);
    lines.join(&b'\n')
}

/// A PNG on a white ground at 600 dpi, or at less if that would pass 50 megapixels. The file records which.
///
/// # Errors
/// If `svg` is not an SVG document.
pub fn png(svg: &str) -> Result<Vec<u8>, Error> {
    let (tree, _) = parse(svg)?;
    let size = tree.size();
    let scale = (PRINT_DPI / POINTS_PER_INCH).min((MAX_PIXELS / size.width() / size.height()).sqrt());
    let [width, height] = [size.width(), size.height()].map(|points| (points * scale).round() as u32);
    let mut pixmap = tiny_skia::Pixmap::new(width, height).ok_or_else(|| failed("it has no area"))?;
    pixmap.fill(tiny_skia::Color::WHITE);
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());
    // Journals refuse an alpha channel.
    let rgb: Vec<[u8; 3]> = pixmap.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();

    let per_metre = (scale * POINTS_PER_INCH / 0.0254).round() as u32;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Default);
    encoder.set_filter(png::FilterType::Up);
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit: png::Unit::Meter }));
    let mut writer = encoder.write_header().map_err(failed)?;
    writer.write_image_data(rgb.as_flattened()).and_then(|()| writer.finish()).map_err(failed)?;
    Ok(bytes)
}
