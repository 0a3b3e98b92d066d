//! Sound in WAV files: a column for each channel, scaled from −1 to 1 as MATLAB's `audioread` scales it.

use std::io::Cursor;

use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::default::formats::WavReader;

use crate::array::{Array, check_size};

pub(super) fn claims(head: &[u8]) -> bool {
    head.get(8..12) == Some(b"WAVE") && [b"RIFF", b"RIFX", b"RF64"].iter().any(|magic| head.starts_with(*magic))
}

fn unreadable(error: Error) -> String {
    format!("this WAV file cannot be read ({error}); `ffmpeg -i FILE new.wav` writes a plain one")
}

/// `channel` picks one, counted from 1.
pub(super) fn read(bytes: Vec<u8>, channel: Option<&str>) -> Result<Array, String> {
    let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut reader = WavReader::try_new(source, Default::default()).map_err(unreadable)?;
    let track = reader.default_track(TrackType::Audio).ok_or("it holds no sound")?;
    let sound = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or("it holds no sound")?;
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(sound, &Default::default()).map_err(unreadable)?;
    let (channels, rate) = (sound.channels.as_ref().map_or(1, |channels| channels.count()).max(1), sound.sample_rate);
    let wanted = channel.map(|name| {
        let place = name.parse().ok().filter(|place| (1..=channels).contains(place));
        place.ok_or_else(|| format!("found `variable: {name}`, but its channels are 1 to {channels}"))
    });
    let (first, step): (usize, usize) = wanted.transpose()?.map_or((1, 1), |place| (place, channels));
    let (columns, stated) = (channels / step, track.num_frames);

    let (mut values, mut piece) = (Vec::new(), Vec::<f64>::new());
    while let Some(packet) = reader.next_packet().map_err(unreadable)? {
        decoder.decode(&packet).map_err(unreadable)?.copy_to_vec_interleaved(&mut piece);
        values.extend(piece.iter().skip(first - 1).step_by(step));
        check_size(values.len() / columns, columns)?;
    }
    let rows = values.len() / columns;
    if rows == 0 || stated.is_some_and(|frames| frames > rows as u64) {
        return Err("this WAV file is empty or cut short".into());
    }
    let mut array = Array::by_rows(rows, columns, values);
    array.rate = rate;
    Ok(array)
}
