//! Tables as people save them give what a clean one gives, or a message with the line.

use serde_json::{Value, json};

use difflab_experiment::Error;

use crate::support::{SMALL, bits, drawn, run, run_with};

fn read(settings: &[&str], bytes: &[u8]) -> Result<Value, Error> {
    run_with(SMALL, &[settings, &["iterations=1", "runs=1"]].concat(), &[("f.csv", bytes)])
        .map(|results| drawn(&results))
}

/// A clean comma-separated table, saved in the ways that people and programs save it.
pub fn variants(clean: &str) -> Vec<Vec<u8>> {
    let each_line = |change: &dyn Fn(&str) -> String| clean.lines().map(|line| change(line) + "\n").collect::<String>();
    let commas = ",".repeat(clean.lines().next().unwrap().matches(',').count());
    let mut texts = vec![
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.trim_end().into(),
        clean.replace(',', "\t"),
        clean.replace(',', "   "),
        clean.replace(',', ", "),
        clean.replace(',', ";"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").replace('.', ","),
        format!("sep=;\n{}", clean.replace(',', ";")),
        format!("# measured on the roof, 2026\n% second note\n{clean}"),
        format!("Our lab's measurements\n\n{clean}"),
        format!("Our measurements{commas}\n{commas}\n{clean}{commas}\n{commas}\n"),
        format!("\n\n{clean}\n  \n"),
        each_line(&|line| format!("{line},")),
        each_line(&|line| format!("  {}  ", line.replace(',', " "))),
        each_line(&|line| format!("\"{}\"", line.replace(',', "\",\""))),
    ];
    if !commas.is_empty() {
        texts.push(clean.replace('\n', "\n\n"));
    }
    let utf16 =
        [0xfeff].into_iter().chain(clean.replace(',', "\t").encode_utf16()).flat_map(u16::to_le_bytes).collect();
    texts.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

fn assert_all_variants_read_as(setting: &str, clean: &str, key: &str, expected: Value) {
    for bytes in [clean.as_bytes().to_vec()].into_iter().chain(variants(clean)) {
        let text = String::from_utf8_lossy(&bytes);
        let found = read(&[setting], &bytes).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(found[key], expected, "{text:?}");
    }
}

#[test]
fn edge_lists() {
    for clean in [
        "1,2\n2,3\n10,1\n",
        "source,target\n1,2\n2,3\n10,1\n",
        "one,other\n1,2\n2,3\n10,1\n",
        "1.0,2.0\n2.0,3.0\n1.0e+01,1.0\n",
    ] {
        assert_all_variants_read_as("network={edges: f.csv}", clean, "edges", json!([[0, 1], [0, 3], [1, 2]]));
    }
    for clean in ["b,a\na,c\n", "From,To,km\nb,a,1.5\na,c,2.5\n"] {
        assert_all_variants_read_as("network={edges: f.csv}", clean, "labels", json!(["b", "a", "c"]));
    }
}

#[test]
fn adjacency_matrices() {
    for clean in [
        "0,1,0\n1,0,1\n0,1,1\n",
        "a,b,c\n0,1,0\n1,0,1\n0,1,0\n",
        "node,c,a,b\na,0,0,1\nb,1,1,0\nc,0,0,1\n",
        "1,2,3\n0,0.5,0\n0.5,0,2\n0,2,0\n",
    ] {
        assert_all_variants_read_as("network={adjacency: f.csv}", clean, "edges", json!([[0, 1], [1, 2]]));
    }
    assert_eq!(
        read(&["network={adjacency: f.csv}"], b",0,1,2\n0,0,1,0\n1,1,0,1\n2,0,1,0\n").unwrap()["labels"],
        json!(["0", "1", "2"])
    );
}

#[test]
fn positions() {
    for clean in [
        "0.5,1\n2,1.25\n-3,4\n",
        "x,y\n0.5,1\n2,1.25\n-3,4\n",
        "id,lat,lon\n2,1.25,2\n1,1,0.5\n3,4,-3\n",
        "A,0.5,1\nB,2,1.25\nC,-3,4\n",
    ] {
        let expected = json!([[0.5, 1.0], [2.0, 1.25], [-3.0, 4.0]]);
        assert_all_variants_read_as("network={positions: {file: f.csv, nearest: 1}}", clean, "positions", expected);
    }
}

#[test]
fn values_for_each_node() {
    let expected = json!([0.1, 0.25, 0.3, 1.0, 0.5]);
    for clean in [
        "0.1\n0.25\n0.3\n1\n0.5\n",
        "variance\n0.1\n0.25\n0.3\n1\n0.5\n",
        "0.1,0.25,0.3,1,0.5\n",
        "node,variance\n5,0.5\n1,0.1\n2,0.25\n4,1\n3,0.3\n",
        "5,1,2,3,4\n0.5,0.1,0.25,0.3,1\n",
    ] {
        assert_all_variants_read_as("signals.noise.variance={file: f.csv}", clean, "noise_variance", expected.clone());
    }
    let wide = "node,mu,noise\n5,9,0.5\n1,9,0.1\n2,9,0.25\n4,9,1\n3,9,0.3\n";
    assert_all_variants_read_as(
        "signals.noise.variance={file: f.csv, variable: noise}",
        wide,
        "noise_variance",
        expected,
    );
    assert_all_variants_read_as("signals.system={file: f.csv}", "0.5\n0.25\n-2\n", "system", json!([0.5, 0.25, -2.0]));
}

#[test]
fn tables_as_other_programs_write_them() {
    let (edges, values) = ("network={edges: f.csv}", "signals.noise.variance={file: f.csv}");
    let (chain, variances) = (json!(["5", "6", "7"]), json!([0.1, 0.2, 0.3, 0.4, 0.5]));
    for (setting, text, key, expected) in [
        (edges, "5 6 {'weight': 1.5, 'length': 2}\n6 7 {}\n", "labels", &chain),
        (edges, "\"V1\" \"V2\"\n\"1\" 5 6\n\"2\" 6 7\n", "labels", &chain),
        (edges, "5E+00,6\n6E+00,7\n", "labels", &chain),
        (values, "node,v,note\n1,0.1,a\n2,0.2,b\n3,0.3,c\n4,0.4,d\n5,0.5,e\n", "noise_variance", &variances),
        (edges, ",0,1\n0,5,6\n1,6,7\n", "labels", &chain),
        (edges, "id,a,b\n1,5,6\n2,6,7\n", "labels", &chain),
        (edges, "source,target,weight\n5,6,1\n6,7,0\n", "edges", &json!([[0, 1]])),
        ("network={positions: {file: f.csv, radius: 9}}", ",0,1\n5,0.5,1\n6,2,3\n7,1,1\n", "labels", &chain),
        (values, "# 5,4,3,2,1\n0.5,0.4,0.3,0.2,0.1\n", "noise_variance", &variances),
        (values, ",0\n5,0.5\n4,0.4\n03,0.3\n2,0.2\n1,0.1\n", "noise_variance", &variances),
        (values, ",variance,node\n0,0.5,5\n1,0.4,4\n2,0.3,3\n3,0.2,2\n4,0.1,1\n", "noise_variance", &variances),
    ] {
        assert_eq!(
            &read(&[setting], text.as_bytes()).unwrap_or_else(|error| panic!("{text:?}: {error}"))[key],
            expected,
            "{text:?}"
        );
    }
}

#[test]
fn a_weight_matrix_follows_its_names() {
    let on_a_line = |combine: &str, bytes: &[u8]| {
        bits(
            &run_with(
                SMALL,
                &["network={edges: [[a, b]]}", &format!("algorithms.a.combine={combine}")],
                &[("f.csv", bytes)],
            )
            .unwrap(),
        )
    };
    let inline = on_a_line("{matrix: [[0.75, 0.5], [0.25, 0.5]]}", b"");
    assert!(inline == on_a_line("{matrix: {file: f.csv}}", b",b,a\nb,0.5,0.25\na,0.5,0.75\n"));
    assert!(inline == on_a_line("{matrix: f.csv}", b"# b,a\n0.5,0.25\n0.5,0.75\n"));
    assert!(inline != bits(&run(SMALL, &["network={edges: [[a, b]]}"])));
}

#[test]
fn what_is_wrong_or_ambiguous_is_named_with_its_line() {
    let (edges, values) = ("network={edges: f.csv}", "signals.noise.variance={file: f.csv}");
    let system = "signals.system={file: f.csv}";
    let (matrix, places) = ("network={adjacency: f.csv}", "network={positions: {file: f.csv, radius: 2}}");
    for (setting, bytes, cause) in [
        (edges, &b"0,1\na,b\nb,c\n"[..], "line 1: `0` and `1` could be a link or a heading"),
        (edges, "1,2\n２,3\n".as_bytes(), "found `２` where all other nodes are numbers"),
        (edges, b"left,right\na,b\nb,c\n", "line 1: `left` and `right` could be a link or a heading"),
        (edges, b"1,2\n2\n3,1\n", "line 2 has 1 cells"),
        (edges, b"1,2\n2,\n3,1\n", "line 2, column 2: a link needs two nodes"),
        (edges, b"0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n", "adjacency"),
        (edges, b"1,2\n2\0,1\n", "line 2: this is not text"),
        (edges, b"source,target\n-,-\n1,2\n2,3\n", "line 2 has words"),
        (places, b"id,x,y\nA,1,2\nB,2,3\nTotal,3,5\n", "line 4 starts with `Total`"),
        (edges, b"# nothing\n", "no data"),
        (matrix, b"0,1\n1,0\n0,0\n0,0\n", "4 rows and 2 columns"),
        (matrix, b"0,1\nx,0\n", "line 2, column 1: found `x`"),
        (matrix, b"1,-1\n-1,1\n", "Laplacian"),
        (places, b"x;y\n1,5;2\n1.234;3\n", "line 2 has `1,5` but line 3 has `1.234`"),
        (places, b"x\ty\n1,500\t2\n2,250\t3\n", "line 2: the comma in `1,500`"),
        (places, b"a,1,2\na,2,3\n", "node a is listed twice"),
        (places, b"1,1,2\n2,,3\n", "line 2, column 2: a number is missing"),
        (values, b"1,5\n2,5\n3,5\n4,5\n5,5\n", "could be pairs"),
        (values, b"node,v\n1,0.1\n2,0.1\n3,0.1\n4,0.1\n6,0.1\n", "node `5`"),
        (values, b"0.1\n0.1\n", "2 values for 5 nodes"),
        (values, b"node,v\n1,NaN\n2,1\n3,1\n4,1\n5,1\n", "line 2, column 2"),
        (system, b"O.5\n0.25\n0.1\n", "line 1, column 1"),
        (system, b"0.5\n\"\"\n0.1\n0.2\n", "line 2: a number is missing"),
        (system, b"tap,value\n3,0.5\n1,0.25\n2,0.1\n", "in order"),
        (places, b"X1,X2,X3\n0.5,0.25,3\n1.5,2,4\n", "expected a node's name"),
        (places, b"0,1\n0.5,0.25\n1.5,2.0\n", "`header: true`"),
        (matrix, b",,\n,,1\n,1,\n", "line 1 is empty"),
    ] {
        let message = read(&[setting], bytes).unwrap_err().to_string();
        assert!(message.contains("f.csv") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_path_takes_keys_and_inline_names_do_not_merge() {
    let one_way = ["network.adjacency=f.csv", "network.adjacency.symmetrize=true"];
    assert_eq!(read(&one_way, b"0,1\n0,0\n").unwrap()["edges"], json!([[0, 1]]));
    for setting in ["network.edges=[[1.1, 1.10]]", "network={edges: [[1.1, 2], [2, 1.10]]}"] {
        assert!(read(&[setting], b"").unwrap_err().to_string().contains("in quotes"));
    }
    assert_eq!(read(&["network.edges=[[1.1, '1.2']]"], b"").unwrap()["labels"], json!(["1.1", "1.2"]));
}

#[test]
fn degrees_are_measured_on_the_ground() {
    // At 60° north, b is 0.83 km east of a, and c is 1.11 km north.
    let sites = b"name,lat,lon\na,60,10\nb,60,10.015\nc,60.01,10\nd,60.01,10.015\n";
    for reach in ["nearest: 1", "radius_km: 1"] {
        let network = format!("network={{positions: {{file: f.csv, {reach}}}}}");
        assert_eq!(read(&[&network], sites).unwrap()["edges"], json!([[0, 1], [2, 3]]));
    }
}
