//! `parts/`: layers of characters.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::error::AssetResult;
use super::{AIR, DOOR, KEEP, Palette, Part, Symbol, WALL, fields};
use crate::format::input::document::Node;
use crate::format::input::error::Origin;
use crate::format::input::error::ScenarioError;
use crate::format::text::{counted, quoted};

pub(super) const MAX_LAYERS: usize = 128;
const MAX_SYMBOLS: usize = 4096;
const SIDE: usize = 16;
/// Stands between layers that are drawn side by side.
const DIVIDER: char = '|';

/// The number of each character of a set.
pub(super) struct Alphabet(FxHashMap<char, Symbol>);

impl Default for Alphabet {
    fn default() -> Self {
        Self([(' ', KEEP), ('.', AIR), ('#', WALL), ('D', DOOR)].into_iter().collect())
    }
}

impl Alphabet {
    pub(super) fn symbol(&mut self, character: char, origin: &Origin) -> AssetResult<Symbol> {
        if let Some(symbol) = self.0.get(&character) {
            return Ok(*symbol);
        }
        if self.len() == MAX_SYMBOLS {
            let cause = format!("the assets use more than {MAX_SYMBOLS} different characters");
            return Err(origin.error(cause, "use a character again, in another palette"));
        }
        let symbol = self.len() as Symbol;
        self.0.insert(character, symbol);
        Ok(symbol)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}

/// A part, with what is needed to say where a palette fails it.
#[derive(Clone)]
pub(super) struct Drawing<'a> {
    pub(super) name: &'a str,
    pub(super) part: Arc<Part>,
    first_uses: Arc<[PartUse<'a>]>,
}

struct PartUse<'a> {
    character: char,
    symbol: Symbol,
    layer: usize,
    row: usize,
    rows: &'a Node,
}

impl Drawing<'_> {
    /// Refuses a palette that lacks one of its characters. `user` is what brings the two together.
    pub(super) fn check(&self, name: &str, palette: &Palette, user: &str) -> AssetResult<()> {
        let is_lacking = |it: &&PartUse<'_>| palette.materials[usize::from(it.symbol)].is_none();
        let Some(PartUse { character, layer, row, rows, .. }) =
            self.first_uses.iter().find(is_lacking)
        else {
            return Ok(());
        };
        let shown = match character {
            '!'..='~' => format!("`{character}`"),
            _ => format!("`{character}` (U+{:04X})", u32::from(*character)),
        };
        let part = quoted(self.name);
        let name = quoted(name);
        let number = row + 1;
        Err(rows.origin.line_of_text(*row).error(
            format!(
                "the character {shown} in layer {layer}, row {number} of the part {part} is \
                 missing from the palette {name}"
            ),
            format!(
                "{user} uses the two together, so add it to `blocks` in {name} or in a palette \
                 that {name} inherits from"
            ),
        ))
    }

    /// Refuses a number of layers outside `fewest..=most`, for the use that `field` has for it.
    pub(super) fn check_height(
        &self,
        (fewest, most): (usize, usize),
        field: &str,
        origin: &Origin,
    ) -> AssetResult<()> {
        let count = self.part.layers.len();
        if (fewest..=most).contains(&count) {
            return Ok(());
        }
        let wanted = if fewest == most { "exactly" } else { "at most" };
        let name = quoted(self.name);
        let count = counted(count as u64, "layer");
        Err(origin.error(
            format!("the part {name} has {count}, but a part in `{field}` has {wanted} {most}"),
            format!("change `layers` in parts/{}.toml; each `repeat` counts", self.name),
        ))
    }
}

pub(super) fn read<'a>(node: &'a Node, alphabet: &mut Alphabet) -> AssetResult<Drawing<'a>> {
    let example = "[{ rows = '''…''' }], or under [[layers]]";
    let list = fields::table(node, &["layers"])?.require("layers", example)?;
    let mut layers = Vec::new();
    let mut first_uses = Vec::new();
    let mut is_seen = [false; MAX_SYMBOLS];
    is_seen[usize::from(KEEP)] = true;
    is_seen[usize::from(AIR)] = true;
    for entry in list.items(example)? {
        let table = fields::table(entry, &["rows", "repeat"])?;
        let rows = table.require("rows", "'''…''', with 16 lines of 16 characters")?;
        let repeat = table.read("repeat", |it| it.integer(1, MAX_LAYERS))?.unwrap_or(1);
        let lines = sixteen_lines(rows, layers.len())?;
        let count = count_layers(rows, &lines, layers.len())?;
        if layers.len() + count * repeat > MAX_LAYERS {
            let cause = format!("`layers` has more than {MAX_LAYERS} layers");
            return Err(entry.origin.error(cause, "make the part lower"));
        }
        let mut drawn = vec![[KEEP; SIDE * SIDE]; count];
        for (row, line) in lines.iter().enumerate() {
            for (at, character) in line.chars().enumerate() {
                let (index, x) = (at / (SIDE + 1), at % (SIDE + 1));
                if x == SIDE {
                    continue;
                }
                let symbol = alphabet.symbol(character, &rows.origin)?;
                drawn[index][row * SIDE + x] = symbol;
                if !std::mem::replace(&mut is_seen[usize::from(symbol)], true) {
                    let layer = layers.len() + index;
                    first_uses.push(PartUse { character, symbol, layer, row, rows });
                }
            }
        }
        layers.extend(drawn.repeat(repeat));
    }
    if layers.is_empty() {
        return Err(list.origin.error("`layers` is empty", "add a layer under [[layers]]"));
    }
    Ok(Drawing { name: &node.key, part: Arc::new(Part { layers }), first_uses: first_uses.into() })
}

/// The lines of `rows`, without the indentation of the closing quotes.
pub(super) fn lines(rows: &str) -> impl Iterator<Item = &str> {
    rows.trim_end_matches(' ').lines()
}

fn sixteen_lines(rows: &Node, layer: usize) -> AssetResult<Vec<&str>> {
    let lines: Vec<_> = lines(rows.text()?).map(|line| line.trim_end_matches(' ')).collect();
    if lines.len() == SIDE {
        return Ok(lines);
    }
    Err(rows.origin.error(
        format!("`rows` of layer {layer} has {}, not 16", counted(lines.len() as u64, "row")),
        "put 16 lines between the lines of the quotes; an empty line is a row of spaces",
    ))
}

/// How many layers `lines` draw side by side, from the layer `first` up.
fn count_layers(rows: &Node, lines: &[&str], first: usize) -> AssetResult<usize> {
    let mut count = None;
    for (row, line) in lines.iter().enumerate() {
        let refuse = |index: usize, fault: &str, advice: &str| -> ScenarioError {
            let cause = format!("in `rows`, layer {}, row {} {fault}", first + index, row + 1);
            rows.origin.line_of_text(row).error(cause, advice)
        };
        if line.contains('\t') {
            return Err(refuse(0, "has a tab", "use spaces, one for each block"));
        }
        let mut here = 1;
        for character in line.chars().skip(SIDE).step_by(SIDE + 1) {
            if character != DIVIDER {
                let advice = "give each row 16 characters and no indentation; \
                              `|` follows them where another layer does";
                return Err(refuse(here - 1, "is not 16 characters long", advice));
            }
            here += 1;
        }
        let count = *count.get_or_insert(here);
        if here != count {
            let fault = format!("is one of {here} side by side, but row 1 is one of {count}");
            return Err(refuse(0, &fault, "give every row the same number of `|`"));
        }
    }
    Ok(count.unwrap_or(1))
}
