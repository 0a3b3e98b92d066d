use difflab_figures::{Figure, Width, pdf, png};

use crate::samples::learning_curves;

#[test]
fn a_pdf_has_its_printed_size_its_title_and_a_font_that_maps_back_to_text() {
    for (width, points) in [(Width::Column, "252"), (Width::Page, "515.52")] {
        let bytes = pdf(&Figure { width, ..learning_curves(300) }.svg()).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        for part in [&format!("/MediaBox [0 0 {points} "), "/Title (Sample)", "/FontFile2", "/ToUnicode"] {
            assert!(text.contains(part), "{part}");
        }
    }
}

#[test]
fn a_png_is_600_dpi_on_white() {
    let bytes = png(&learning_curves(300).svg()).unwrap();
    let mut reader = png::Decoder::new(bytes.as_slice()).read_info().unwrap();
    assert_eq!((reader.info().width, reader.info().pixel_dims.unwrap().xppu), (2100, 23622));
    let mut pixels = vec![0; reader.output_buffer_size()];
    reader.next_frame(&mut pixels).unwrap();
    assert_eq!(pixels[..3], [255; 3]);
    assert!(pixels.contains(&0), "only text is black");
}

#[test]
fn what_is_not_svg_is_an_error() {
    assert!(pdf("<svg").is_err() && png("").is_err());
}
