//! Changes to a save that keep it readable, which few changes to its bytes do.

use fastrand::Rng;
use serde_json::Value;

use crate::{game, read, sealed};

const EDGES: [u64; 9] = [0, 1, 2, 64, 65_535, u32::MAX as u64, 1 << 32, u64::MAX / 2 - 1, u64::MAX];

/// The next file to try, or `None` for a change to the bytes. New saves are among them, so it needs no seeds.
pub fn next(file: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mut random = Rng::with_seed(seed.into());
    let save = match random.u8(..32) {
        0 => {
            let save = game::random_save(&mut random);
            let (written, resealed) = (postcard::to_allocvec(&save), postcard::to_allocvec(&sealed(&save).unwrap()));
            assert_eq!(written, resealed, "the checksum is no longer what `sealed` makes");
            save
        }
        1..12 => {
            let mut tree = serde_json::to_value(read(file)?).unwrap();
            change(&mut tree, &mut random);
            serde_json::from_value(tree).ok()?
        }
        _ => return None,
    };
    if random.u8(..16) == 0 { serde_json::to_vec(&save).ok() } else { postcard::to_allocvec(&save).ok() }
}

fn change(tree: &mut Value, random: &mut Rng) {
    let mut places = Vec::new();
    list_places(tree, String::new(), &mut places);
    let place = random.choice(&places).unwrap();
    let field = |place: &str| place.rsplit('/').find(|part| part.parse::<usize>().is_err()).map(str::to_owned);
    let same_field: Vec<_> = places.iter().filter(|other| field(other) == field(place)).collect();
    let other = tree.pointer(random.choice(same_field).unwrap()).unwrap().clone();
    match (tree.pointer_mut(place).unwrap(), random.u8(..3)) {
        (Value::Bool(flag), _) => *flag = !*flag,
        (value @ (Value::Number(_) | Value::Null), 0) => *value = random.choice(EDGES).unwrap().into(),
        (Value::Number(number), 1) => {
            *number = number.as_u64().unwrap_or(0).wrapping_add_signed(random.i64(-2..3)).into()
        }
        (Value::Array(list), 0) if !list.is_empty() => drop(list.remove(random.usize(..list.len()))),
        (Value::Array(list), 1) if !list.is_empty() => list.push(list[random.usize(..list.len())].clone()),
        (value, _) => *value = other,
    }
}

fn list_places(value: &Value, place: String, places: &mut Vec<String>) {
    match value {
        Value::Array(list) => {
            list.iter().zip(0..).for_each(|(item, at)| list_places(item, format!("{place}/{at}"), places))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(at, item)| list_places(item, format!("{place}/{at}"), places))
        }
        _ => {}
    }
    places.push(place);
}
