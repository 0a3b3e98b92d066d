//! Formats that are not read. Each is refused by its name, with the line that converts it.

const SAVE_V7: &str = "in MATLAB or Octave, run `x = load('FILE'); save('-v7', 'new.mat', '-struct', 'x')`";
const UNPACK: &str = "unpack it, and name the file inside";
const FROM_R: &str = "in R, load it and run `write.csv(x, 'new.csv')`";
const TO_WAV: &str = "run `ffmpeg -i FILE new.wav`";
const PICKLE: (&str, &str) =
    ("a Python pickle", "if you trust it, run `pandas.DataFrame(pandas.read_pickle('FILE')).to_csv('new.csv')`");
const HDF5: (&str, &str) = (
    "an HDF5 or netCDF-4 file",
    "run `numpy.save('new.npy', h5py.File('FILE')['NAME'])`, or `pandas.read_hdf('FILE').to_csv('new.csv')`",
);

/// How each starts, its name, and the remedy.
const BINARY: [(&[u8], (&str, &str)); 22] = [
    (b"MATLAB 7.3 MAT-file", ("a MAT-file of version 7.3", SAVE_V7)),
    (b"Octave-1-", ("Octave's binary format", SAVE_V7)),
    (b"\x89HDF\r\n\x1a\n", HDF5),
    (b"CDF\x01", ("a netCDF file", "run `xarray.open_dataset('FILE')['NAME'].to_pandas().to_csv('new.csv')`")),
    (b"CDF\x02", ("a netCDF file", "run `xarray.open_dataset('FILE')['NAME'].to_pandas().to_csv('new.csv')`")),
    (b"\x80\x02", PICKLE),
    (b"\x80\x03", PICKLE),
    (b"\x80\x04", PICKLE),
    (b"\x80\x05", PICKLE),
    (b"\xd0\xcf\x11\xe0", ("an old or encrypted Excel workbook (.xls)", "save it from Excel as .xlsx or CSV")),
    (b"PAR1\x15", ("a Parquet file", "run `pandas.read_parquet('FILE').to_csv('new.csv')`")),
    (b"ARROW1\0", ("an Arrow or Feather file", "run `pandas.read_feather('FILE').to_csv('new.csv')`")),
    (b"SQLite format 3", ("an SQLite database", "run `sqlite3 -header -csv FILE 'select * from NAME' > new.csv`")),
    (b"RDX3\n", ("an R data file", FROM_R)),
    (b"\x1f\x8b", ("packed with gzip", "run `gunzip FILE`; for an R data file, use R's `write.csv`")),
    (b"BZh91AY", ("packed with bzip2", UNPACK)),
    (b"\xfd7zXZ", ("packed with xz", UNPACK)),
    (b"7z\xbc\xaf", ("a 7-Zip archive", UNPACK)),
    (b"fLaC\0", ("a FLAC sound", TO_WAV)),
    (b"OggS\0", ("an Ogg sound", TO_WAV)),
    (b"ID3\x03", ("an MP3 sound", TO_WAV)),
    (b"ID3\x04", ("an MP3 sound", TO_WAV)),
];

fn refusal(file: &str, (format, remedy): (&str, &str)) -> String {
    format!("this is {format}, which difflab does not read; {}", remedy.replace("FILE", file))
}

/// Refuses a file that starts with the bytes `head`, or with the `text` that they make, if it is of such a format.
pub(super) fn check(file: &str, head: &[u8], text: &str) -> Result<(), String> {
    let (first, start) =
        (text.lines().next().unwrap_or_default(), text.get(..text.floor_char_boundary(2000)).unwrap_or(text));
    let is_markup = |tag: &str| first.starts_with('<') && start.contains(tag);
    let is_dot =
        ["graph", "digraph", "strict"].iter().any(|word| first.starts_with(word)) && first.trim_end().ends_with('{');
    let is_json = first.starts_with("{\"")
        || first.trim() == "{"
        || first.starts_with("[{")
        || first.starts_with("[[")
        || first.trim() == "[";
    let in_text = [
        (start.contains("# name: ") && start.contains("\n# type: "), ("Octave's text format", SAVE_V7)),
        (
            is_markup("<gexf"),
            (
                "a GEXF graph",
                "run `networkx.write_graphml(networkx.read_gexf('FILE'), 'new.graphml')`, or export GraphML from Gephi",
            ),
        ),
        (
            start.lines().take(5).any(|line| line.to_lowercase().starts_with("*vertices")),
            ("a Pajek network", "run `networkx.write_graphml(networkx.read_pajek('FILE'), 'new.graphml')`"),
        ),
        (is_dot, ("a Graphviz graph", "run `gv2gml FILE > new.gml`")),
        (
            first.starts_with("% bip"),
            (
                "a bipartite KONECT network, whose two sides each count from 1",
                "run `awk '!/^%/ {print \"a\" $1, \"b\" $2}' FILE > new.txt`",
            ),
        ),
        (
            is_json,
            ("JSON", "run `pandas.read_json('FILE').to_csv('new.csv')`, or for a graph use networkx's `write_graphml`"),
        ),
        (is_markup("<html") || is_markup("<!DOCTYPE html"), ("a web page", "download the raw file instead")),
        (first.starts_with("version https://git-lfs"), ("a pointer of Git LFS", "run `git lfs pull`")),
    ];
    let binary = BINARY.into_iter().find(|(magic, _)| head.starts_with(magic)).map(|(_, format)| format);
    let format = binary.or(in_text.into_iter().find(|(is_it, _)| *is_it).map(|(_, format)| format));
    format.map_or(Ok(()), |format| Err(refusal(file, format)))
}

/// Refuses a file that no format claims, if its name says that it is no table.
pub(super) fn check_ending(file: &str, text: &str) -> Result<(), String> {
    let ending = file.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).unwrap_or_default();
    let is_binary = text.contains(['\0', char::REPLACEMENT_CHARACTER]);
    match ending.as_str() {
        "pkl" | "pickle" | "gpickle" => Err(refusal(file, PICKLE)),
        "h5" | "hdf5" if is_binary => Err(refusal(file, HDF5)),
        "rds" | "rdata" | "rda" => Err(refusal(file, ("an R data file", FROM_R))),
        // `save -ascii` gives a table this ending too.
        "mat" if is_binary => Err(refusal(file, ("a MAT-file of version 4, or a damaged one", SAVE_V7))),
        "npy" | "npz" => Err("expected what `numpy.save` or `savez` writes; `tofile` writes no shape".into()),
        "xlsx" | "wav" if is_binary => Err(format!("this is no {ending} file, or it is damaged")),
        _ => Ok(()),
    }
}
