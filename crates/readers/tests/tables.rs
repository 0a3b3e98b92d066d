//! A table has one reading, or its error names the key that settles it.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use difflab_readers::{Error, Files, Header, Marker, Request, network_of_pairs};
use difflab_topology::Network;

fn holding(bytes: impl AsRef<[u8]>) -> Files {
    Files::new("".into(), [("f".into(), bytes.as_ref().into())].into())
}

fn plain() -> Request {
    "f".into()
}

fn line_of(names: &[&str]) -> Network {
    let pairs = names.iter().zip(names.iter().skip(1).chain(names.last()));
    network_of_pairs(pairs.map(|(a, b)| [a.to_string(), b.to_string()]), false, &|_| ()).unwrap()
}

/// The values, with −1 for a missing one.
fn series(text: &str, request: Request, names: &[&str]) -> Result<Vec<f64>, Error> {
    let series = holding(text).open(request).series(Some(&line_of(names)))?;
    Ok(series.values.iter().map(|&value| if value.is_nan() { -1.0 } else { value }).collect())
}

/// Twelve rows of two ordinary values.
fn rows() -> String {
    (0..12).map(|n| format!("{}.5,{}.25\n", 60 + n, 70 - n)).collect()
}

#[test]
fn each_doubt_names_the_key_that_settles_it() {
    let header = |header| Request { header: Some(header), ..plain() };
    let missing =
        |markers: &[&str]| Request { missing: Some(markers.iter().map(|m| Marker::of(m)).collect()), ..plain() };
    let transposed = Request { transpose: true, ..plain() };
    for (text, advice, settled, start) in [
        (format!("773869,767541\n{}", rows()), "`header: true`", header(Header::First), [60.5, 70.25]),
        (format!("773869,767541\n{}", rows()), "`header: false`", header(Header::Absent), [773869.0, 767541.0]),
        (format!("-200,1.5\n-200,65\n{}", rows()), "`missing: -200`", missing(&["-200"]), [-1.0, 1.5]),
        (format!("-999.0,65\n{}", rows()), "`missing: []`", missing(&[]), [-999.0, 65.0]),
        (format!("3.5,?\n{}", rows()), "`missing: \"?\"`", missing(&["?"]), [3.5, -1.0]),
        ("1.5,2.5,3.5,4.5\n5.5,6.5,7.5,8.5\n".into(), "`transpose: true`", transposed.clone(), [1.5, 5.5]),
        ("node,t1,t2,t3\n2,5.5,6.5,7.5\n1,1.5,2.5,3.5\n".into(), "`transpose: true`", transposed, [1.5, 5.5]),
    ] {
        let cause = series(&text, plain(), &["1", "2"]).unwrap_err().cause;
        assert!(cause.contains(advice), "{text:?}: {cause}");
        assert_eq!(series(&text, settled, &["1", "2"]).unwrap()[..2], start, "{text:?}");
    }
    let below_notes = "station list,2\nunits,C,F,K\na,b\n1.5,2.5\n";
    assert_eq!(series(below_notes, header(Header::Line(3)), &["b", "a"]).unwrap(), [2.5, 1.5]);
}

#[test]
fn ordinary_recordings_need_no_key() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..1500 {
        let (nodes, instants, decimals) =
            (random.random_range(2..7), random.random_range(20..60), random.random_range(2..5));
        let (scale, offset) = (libm::exp10(random.random_range(0.0..3.0)), [0.0, 1.0, 10.0][random.random_range(0..3)]);
        let cell = |_| format!("{:.decimals$}", scale * (offset + random.random::<f64>() - 0.5));
        let cells: Vec<String> = (0..nodes * instants).map(cell).collect();
        let text: String = cells.chunks(nodes).map(|row| row.join(",") + "\n").collect();
        let found = holding(&text).open("f").series(Some(&line_of(&["1", "2", "3", "4", "5", "6"][..nodes]))).unwrap();
        assert!(
            found.values.iter().zip(&cells).all(|(value, cell)| cell.parse() == Ok(*value))
                && found.instants() == instants
        );
    }
}

#[test]
fn long_format_is_pivoted_whatever_the_order_of_its_rows() {
    for text in [
        "time,node,value\n1,a,0.5\n1,b,1.5\n2,a,2.5\n3,b,3.5\n3,a,4.5\n",
        "value,sensor,date\n4.5,a,2026-01-10\n0.5,a,2026-01-08\n2.5,a,2026-01-09\n3.5,b,2026-01-10\n1.5,b,2026-01-08\n",
        "b,9,1.5\nb,11,3.5\na,9,0.5\na,10,2.5\na,11,4.5\n",
    ] {
        assert_eq!(series(text, plain(), &["a", "b"]).unwrap(), [0.5, 1.5, 2.5, -1.0, 4.5, 3.5], "{text}");
    }
    let two_kinds = "time,node,heat,damp\n1,a,0.5,7\n1,b,1.5,8\n2,a,2.5,9\n2,b,3.5,6\n";
    assert!(series(two_kinds, plain(), &["a", "b"]).unwrap_err().cause.contains("`variable`: [heat, damp]"));
    let damp = Request { variable: Some("damp".into()), ..plain() };
    assert_eq!(series(two_kinds, damp, &["a", "b"]).unwrap(), [7.0, 8.0, 9.0, 6.0]);
    let twice = "time,node,value\n1,a,0.5\n1,b,1.5\n1,a,2.5\n";
    assert!(series(twice, plain(), &["a", "b"]).unwrap_err().cause.contains("two rows for the time 1"));
}

#[test]
fn rows_of_missing_values_stay_instants() {
    let (files, network) = (holding(",\nNaN,NaN\n1.5,2.5\n,\n"), line_of(&["1", "2"]));
    let mut series = files.open("f").series(Some(&network)).unwrap();
    assert_eq!((series.instants(), series.empty_at_end, series.values[4]), (3, 1, 1.5));
    assert_eq!(files.readings(), ["f: 3 instants of 2 nodes without names, 4 missing values, and then 1 empty row"]);
    series.fill_to(9);
    assert_eq!(series.instants(), 4);
}

#[test]
fn a_recording_longer_than_a_batch_is_read_and_checked_to_its_end() {
    let text: String = (0..150_000).map(|n| format!("{n}.5,\"{}.25\"\r\n", n % 7)).collect();
    let values = series(&text, plain(), &["1", "2"]).unwrap();
    assert!(values.len() == 300_000 && values.chunks(2).zip(0..).all(|(row, n)| row[0] == f64::from(n) + 0.5));
    assert!(series(&(text + "1.5\r\n"), plain(), &["1", "2"]).unwrap_err().cause.starts_with("line 150001 has 1"));
}

#[test]
fn what_has_one_reading_needs_no_key() {
    assert_eq!(series("1.5,2.5,3.5\n", plain(), &["1"]).unwrap(), [1.5, 2.5, 3.5]);
    assert_eq!(holding("0.25\n").open("f").vector(Some(&line_of(&["a", "b"]))).unwrap(), [0.25; 2]);
}

#[test]
fn names_are_kept_whole() {
    for (bytes, names) in [
        (&b"source,target\n\"Lab\nroom \"\"1\"\", east\",b\n"[..], &["Lab\nroom \"1\", east", "b"][..]),
        (b"source;target\nS\xe3o Paulo;Bel\xe9m\n", &["São Paulo", "Belém"]),
        ("source,target\nBel\u{e9}m,a\nBele\u{301}m,b\n".as_bytes(), &["Belém", "a", "b"]),
        (b"(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n", &["(0, 0)", "(0, 1)", "(1, 1)"]),
        (b"\"New York\" Boston\nBoston Salem\n", &["New York", "Boston", "Salem"]),
        (b"\"\",\"from\",\"to\"\n\"1\",11,12\n\"2\",12,13\n", &["11", "12", "13"]),
    ] {
        assert_eq!(holding(bytes).open("f").edges().unwrap().labels, names);
    }
    for (text, cause) in [
        ("#1,#2\n#2,3\n3,#1\n", "could be a comment or a link"),
        ("source,target\nhall,roof\nHall,cellar\n", "differ only in case"),
        ("New York Boston\nNew Haven Boston\nBoston New York\n", "names with blanks in quotes"),
        ("a,b\n\"c,d\ne,f\n", "none closes it"),
    ] {
        let error = holding(text).open("f").edges().unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn the_direction_of_a_link_is_not_lost_unseen() {
    let files = holding("0,1,0\n1,0,1\n0,0,0\n");
    assert!(files.open("f").adjacency().unwrap_err().cause.contains("`symmetrize: true`"));
    assert_eq!(files.open(Request { symmetrize: true, ..plain() }).adjacency().unwrap().graph.links(), 2);
    let files = holding("1,2\n2,1\n2,3\n");
    assert!(files.open("f").edges().is_ok() && files.notes()[0].contains("1 of its 2 links are listed one way only"));
}

#[test]
fn units_are_no_header_and_a_damaged_first_row_is_no_title() {
    let positions = holding("name,lat,lon\ntext,deg,deg\na,60.5,10.5\nb,61,11\n").open("f").positions().unwrap();
    assert!(positions.is_geographic && positions.points[0] == [10.5, 60.5]);
    let long = "when,who,value\n2026-01-13,a,#DIV/0!\n2026-01-13,b,2.5\n2026-01-14,a,1.5\n2026-01-14,b,2\n";
    assert!(series(long, plain(), &["a", "b"]).is_err());
    let values = holding("node,v\na,about 2\nb,3\n").open("f").vector(Some(&line_of(&["a", "b"])));
    assert!(values.unwrap_err().cause.starts_with("line 2, column 2"));
    assert!(holding("a,b\nc,d\n").open("f").positions().is_err());
}

#[test]
fn long_format_keeps_the_order_of_time() {
    let of = |header: &str, times: [&str; 3]| {
        let rows = times.iter().zip(1..).map(|(time, value)| format!("{time},a,{value}.5\n{time},b,0.5\n"));
        series(&format!("{header},node,T\n{}", rows.collect::<String>()), plain(), &["a", "b"])
    };
    for (header, times) in [
        ("time", ["2020-01-01 11:00 AM", "2020-01-01 12:00 PM", "2020-01-01 01:00 PM"]),
        ("time", ["23:00", "00:00", "01:00"]),
        ("day,month,year", ["31,12,2020", "1,1,2021", "2,1,2021"]),
        ("time,date", ["23:00,2020-01-01", "00:00,2020-01-02", "01:00,2020-01-02"]),
        ("time", ["2020-10-25 02:30:00+02:00", "2020-10-25 02:00:00+01:00", "2020-10-25 02:30:00+01:00"]),
    ] {
        assert_eq!(of(header, times).unwrap(), [1.5, 0.5, 2.5, 0.5, 3.5, 0.5], "{times:?}");
    }
    assert!(of("time", ["1", "1.0", "2"]).unwrap_err().cause.contains("one time"));
    let open = "time,node,v\n01/01/2020,a,1\n03/01/2020,a,3\n01/01/2020,b,11\n02/01/2020,b,12\n";
    assert!(series(open, plain(), &["a", "b"]).unwrap_err().cause.contains("order is open"));
}

#[test]
fn the_columns_of_long_format_are_found_or_named() {
    let text = "tick,node,T,RH\n1,a,1,50\n1,b,11,51\n2,a,2,52\n3,b,13,53\n";
    let heat = Request { variable: Some("T".into()), ..plain() };
    assert_eq!(series(text, heat.clone(), &["a", "b"]).unwrap(), [1.0, 11.0, 2.0, -1.0, -1.0, 13.0]);
    let by_damp = Request { time_column: Some("RH".into()), node_column: Some("node".into()), ..heat };
    assert_eq!(series(text, by_damp, &["a", "b"]).unwrap().len(), 8);

    let rows = (1..=3).flat_map(|node| (0..90_000).map(move |n| format!("{n},{node},{node}.125\n")));
    let by_detector =
        series(&format!("k,detector,v\n{}", rows.collect::<String>()), plain(), &["1", "2", "3"]).unwrap();
    assert!(by_detector.len() == 270_000 && by_detector[..3] == [1.125, 2.125, 3.125]);
}

#[test]
fn headings_are_not_taken_for_what_they_resemble() {
    assert_eq!(series("time,T,P\n1,20.5,9.5\n2,21.5,8.5\n", plain(), &["1", "2"]).unwrap(), [20.5, 9.5, 21.5, 8.5]);
    assert_eq!(series(",773869,767541\n2020-01-01,21.0,22.5\n", plain(), &["1", "2"]).unwrap(), [21.0, 22.5]);
    assert_eq!(holding("id,neighbor,dist\n1,2,50\n2,3,70\n").open("f").edges().unwrap().labels, ["1", "2", "3"]);
    let places = holding("\"\",X,decimalLatitude,lon\n1,1,60,10\n2,2,61,11\n").open("f").positions().unwrap();
    assert!(places.is_geographic && places.points[0] == [10.0, 60.0]);
    let places = holding("city,station_id,lat,lon\nA,7,60,10\nB,8,60,11\n").open("f").positions().unwrap();
    assert!(places.labels == ["A", "B"] && places.aliases == ["7", "8"]);
    let flows: String = (0..20).map(|n| format!("{},{}\n", 17 * n, 400 - 9 * n)).collect();
    assert!(series(&format!("3001,3002\n{flows}"), plain(), &["1", "2"]).unwrap_err().cause.contains("`header: true`"));
    let winds = series(&format!("{flows}{}", "999,5\n".repeat(3)), plain(), &["1", "2"]);
    assert!(winds.unwrap_err().cause.contains("`missing: 999`"));
}
