//! NumPy arrays, and the limits on GraphML.

use difflab_readers::{Error, Files, to_npy};
use difflab_topology::{Network, generate};

fn holding(bytes: &[u8]) -> Files {
    Files::new("".into(), [("file".into(), bytes.into())].into())
}

fn graphml(text: &str) -> Result<Network, Error> {
    holding(text.as_bytes()).open("file").graph()
}

#[test]
fn graphml_that_would_swell_is_refused() {
    let with_entity = |length: usize, uses: usize| {
        let (entity, data) = ("x".repeat(length), "<data key='&a;'/>".repeat(uses));
        graphml(&format!("<!DOCTYPE g [<!ENTITY a '{entity}'>]><graph><node id='&a;'/>{data}</graph>"))
    };
    assert_eq!(with_entity(3, 1000).unwrap().labels, ["xxx"]);
    assert!(with_entity(100_000, 1000).unwrap_err().cause.contains("entities"));
    assert!(graphml(&"<graph/>".repeat(25_000_001)).unwrap_err().cause.contains("tags and attributes"));
}

#[test]
fn graphml_merges_parallel_edges_and_refuses_one_way_ones() {
    let text = r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
        <key id="a" for="node" attr.name="Longitude"/><key id="b" for="node" attr.name="Latitude"/>
        <graph edgedefault="undirected">
        <node id="2"><data key="a">5</data><data key="b">6</data></node>
        <node id="1"><data key="a">3</data><data key="b">4</data></node>
        <edge source="1" target="2"/><edge source="1" target="2"/></graph></graphml>"#;
    let network = graphml(text).unwrap();
    assert_eq!((network.graph.links(), network.positions), (1, Some(vec![[3.0, 4.0], [5.0, 6.0]])));
    assert_eq!(graphml(&text.replace(r#"<data key="b">4</data>"#, "")).unwrap().positions, None);
    assert!(graphml(&text.replace("undirected", "directed")).unwrap_err().cause.starts_with("line 6"));
}

#[test]
fn a_matrix_is_read_as_it_is_and_no_row_is_taken_for_a_header() {
    let pair = generate::line(2).unwrap();
    // In a table, this first row could be the nodes' names, or the column numbers that pandas writes.
    for first in [[1.0, 2.0], [0.0, 1.0]] {
        let files = holding(&to_npy(2, &[first[0], first[1], 0.5, f64::NAN]));
        let series = files.open("file").series(Some(&pair)).unwrap();
        assert!(
            series.values[..3] == [first[0], first[1], 0.5] && series.values[3].is_nan() && files.notes().is_empty()
        );
    }
    let files = holding(&to_npy(2, &[2.0, 0.25, 1.0, 0.5]));
    let file = files.open("file");
    assert_eq!(file.vector(Some(&pair)).unwrap(), [0.5, 0.25]);
    assert_eq!(file.positions().unwrap().points, [[2.0, 0.25], [1.0, 0.5]]);
    assert_eq!(file.weights(&pair).unwrap().entries[1], (0, 1, 0.25));

    let network = holding(&to_npy(3, &[10.0, 2.0, 0.5, 2.0, 3.0, 0.5])).open("file").edges().unwrap();
    assert!(network.labels == ["2", "3", "10"] && network.graph.edges().eq([(0, 1), (0, 2)]));
}

#[test]
fn a_matrix_that_does_not_fit_or_is_damaged_is_refused() {
    let bytes = to_npy(4, &[1.0, 2.0, 3.0, f64::INFINITY]);
    let files = holding(&bytes);
    assert!(files.open("file").edges().unwrap_err().cause.contains("4 columns"));
    assert!(files.open("file").vector(None).unwrap_err().cause.contains("row 1, column 4"));
    for length in 6..bytes.len() {
        assert!(holding(&bytes[..length]).open("file").series(None).is_err());
    }
}

#[test]
fn numpy_arrays_of_any_real_type_are_read() {
    let array = |kind: &str, data: &[u8]| {
        let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': (2,), }}\n");
        let bytes = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), data].concat();
        holding(&bytes).open("file").vector(None)
    };
    assert_eq!(array("|b1", &[0, 1]).unwrap(), [0.0, 1.0]);
    assert_eq!(array("<i8", &[-3_i64, 7].map(i64::to_le_bytes).concat()).unwrap(), [-3.0, 7.0]);
    assert_eq!(array(">f4", &[0.5_f32, 2.0].map(f32::to_be_bytes).concat()).unwrap(), [0.5, 2.0]);
    assert!(array("<c16", &[0; 32]).unwrap_err().cause.contains("expected floats"));
    assert!(array("<i8", &[0; 8]).unwrap_err().cause.contains("cut short"));
}

#[test]
fn an_adjacency_matrix_or_positions_do_not_pass_for_links() {
    let edges = |bytes: &[u8]| holding(bytes).open("file").edges();
    for matrix in [&to_npy(3, &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0])[..], b"0,1,1\n1,0,0\n1,0,0\n"] {
        assert!(edges(matrix).unwrap_err().cause.contains("`adjacency`"));
    }
    for positions in [&to_npy(2, &[0.1, 0.7, 0.4, 0.2])[..], b"0.1,0.7\n0.4,0.2\n"] {
        assert!(edges(positions).unwrap_err().cause.contains("`positions`"));
    }
    for links in [&b"0,1,1\n1,2,1\n2,0,1\n"[..], b"1.1,1.2\n1.2,1.3\n", b"source,target\n1.1,1.2\n2.1,2.2\n"] {
        assert!(edges(links).unwrap().graph.links() >= 2);
    }
}

#[test]
fn a_lost_cell_is_no_node_and_a_lone_column_of_names_holds_no_values() {
    let edges = |text: String| holding(text.as_bytes()).open("file").edges();
    for lost in ["NaN", "n/a", "inf", "#DIV/0!"] {
        let error = edges(format!("source,target\n1,2\n2,{lost}\n")).unwrap_err();
        assert!(error.cause.starts_with("line 3") && error.cause.contains(lost), "{error}");
    }
    assert_eq!(edges("source,target\nEU,NA\nNA,SA\n".into()).unwrap().labels, ["EU", "NA", "SA"]);
    assert!(holding(b"node\n1\n2\n3\n").open("file").vector(None).unwrap_err().cause.contains("names nodes"));
}
