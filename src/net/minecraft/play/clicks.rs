//! What a client's clicks do. All of it runs in a task on the player.

use crate::net::minecraft::avatar::{
    Appearance, Avatar, HOTBAR, Happening, Item, OFF_HAND, OwnState, show_hurt,
};
use crate::net::minecraft::building::{self, Changes, Click, Surroundings};
use crate::net::minecraft::hooks::{Edit, Hooks};
use crate::net::minecraft::view::sign_with;
use crate::net::minecraft::{GameMode, protocol, tables};
use crate::{
    Answer, BlockPos, BlockState, BoundingBox, Context, Entity, EntityId, EntityKind, Face, Facing,
    Position, Vector,
};

/// From the eyes. The game's client reaches 5 blocks, and its server allows one more for lag.
const REACH_BLOCKS: f64 = 6.0;
const BUCKET_REACH_BLOCKS: f64 = 5.0;
/// The ends of the names of blocks that take a right click for themselves, so that a client expects
/// nothing to be placed.
const HANDLED: &str = "chest furnace smoker barrel crafting_table enchanting_table smithing_table \
    cartography_table _bed _button _sign shulker_box anvil hopper dispenser dropper loom stonecutter \
    brewing_stand note_block repeater comparator daylight_detector beacon grindstone crafter bell \
    flower_pot decorated_pot";
/// The same for items that a client puts on when they are used.
const WORN: [&str; 5] = ["_helmet", "_chestplate", "_leggings", "_boots", "elytra"];
/// In creative mode these are for fighting only.
const WEAPONS: [&str; 3] = ["_sword", "trident", "mace"];

pub(super) struct Hand<'a, 'b> {
    hooks: &'a dyn Hooks,
    player: &'a mut Entity,
    context: &'a mut Context<'b>,
    /// A dead player counts as a spectator.
    mode: GameMode,
    slot: u8,
    item: Option<Item>,
    is_sneaking: bool,
}

impl<'a, 'b> Hand<'a, 'b> {
    pub(super) fn new(
        hooks: &'a dyn Hooks,
        is_off_hand: bool,
        player: &'a mut Entity,
        context: &'a mut Context<'b>,
    ) -> Self {
        let own = player.data().get::<OwnState>().filter(|own| !own.is_dead());
        let mode = own.and_then(|own| own.game_mode).unwrap_or(GameMode::Spectator);
        let slot = own.map_or(0, |own| own.hand(is_off_hand));
        let item = own.and_then(|own| own.slots.get(&slot).cloned());
        let is_sneaking = player.data().get::<Appearance>().is_some_and(|it| it.is_sneaking);
        Self { hooks, player, context, mode, slot, item, is_sneaking }
    }

    fn eyes(&self) -> Position {
        self.player.position() + Vector::new(0.0, if self.is_sneaking { 1.27 } else { 1.62 }, 0.0)
    }

    fn reaches(&self, pos: BlockPos) -> bool {
        let Vector { x, y, z } = self.eyes() - (pos.foot() + Vector::new(0.0, 0.5, 0.0));
        let [x, y, z] = [x, y, z].map(|axis| (axis.abs() - 0.5).max(0.0));
        self.mode != GameMode::Spectator && Vector::new(x, y, z).length() <= REACH_BLOCKS
    }

    fn may_edit(&self) -> bool {
        matches!(self.mode, GameMode::Creative | GameMode::Survival)
    }

    fn item(&self) -> &str {
        self.item.as_ref().map_or("", Item::name)
    }

    fn name_at(&self, pos: BlockPos) -> std::sync::Arc<str> {
        self.context.registry().name(self.context.block(pos).unwrap_or_default())
    }

    fn plan(&self, rule: impl FnOnce(&Surroundings<'_>) -> Option<Changes>) -> Option<Edit> {
        let block = |pos| self.context.block(pos);
        let blocks = rule(&Surroundings { registry: self.context.registry(), block: &block })?;
        Some(Edit { pos: blocks.first()?.0, slot: self.slot, blocks })
    }

    fn tell(&mut self, happening: &Happening) {
        self.context.tell(self.player.id(), happening).ok();
    }

    fn apply(&mut self, edit: &Edit) {
        edit.blocks.iter().for_each(|(pos, state)| _ = self.context.set_block(*pos, *state));
    }

    /// Ends a click. If it has changed nothing, the client is told what is at `guessed`.
    pub(super) fn acknowledge(mut self, sequence: i32, guessed: &[BlockPos]) {
        for pos in guessed {
            if let Some(state) = self.context.block(*pos) {
                self.tell(&Happening::Unchanged(*pos, state.id()));
            }
        }
        self.tell(&Happening::Acknowledged(sequence));
        // Such a client counts down what it has used by itself.
        if self.mode == GameMode::Survival {
            Avatar::of(self.player).change(OwnState::resend_slots);
        }
    }

    /// `None` if nothing is broken.
    pub(super) fn dig(&mut self, pos: BlockPos, has_finished: bool) -> Option<()> {
        let state = self.context.block(pos).filter(|_| self.reaches(pos))?;
        let breaks = match self.mode {
            GameMode::Creative => !WEAPONS.iter().any(|weapon| self.item().ends_with(weapon)),
            GameMode::Survival if has_finished => &*self.name_at(pos) != "minecraft:bedrock",
            GameMode::Survival => tables::is_fragile(&self.name_at(pos)),
            _ => false,
        };
        let mut edit = self.plan(|world| building::destroy(pos, world)).filter(|_| breaks)?;
        accepted(self.hooks.on_break(&mut edit, self.player, self.context))?;
        self.apply(&edit);
        let broken = Happening::Broken { by: self.player.id(), pos, state: state.id() };
        self.context.announce(pos, &broken).ok();
        Some(())
    }

    /// `None` if nothing changes.
    pub(super) fn use_block(&mut self, pos: BlockPos, face: Face, cursor: Vector) -> Option<()> {
        self.context.block(pos).filter(|_| self.reaches(pos))?;
        let (facing, is_sneaking) = (self.player.facing(), self.is_sneaking);
        let click = Click { pos, face, cursor, facing, is_sneaking };
        let is_main_hand = self.slot == Avatar::of(self.player).held_slot();
        let is_empty_handed =
            self.item.is_none() && Avatar::of(self.player).slot(OFF_HAND).is_none();
        if is_main_hand && (!is_sneaking || is_empty_handed) {
            let blocks = self.plan(|world| building::operate(click, world)).map(|it| it.blocks);
            let mut edit = Edit { pos, slot: self.slot, blocks: blocks.unwrap_or_default() };
            accepted(self.hooks.on_use(&mut edit, self.player, self.context))?;
            if !edit.blocks.is_empty() {
                self.apply(&edit);
                return Some(());
            }
        }
        let is_handled =
            !is_sneaking && HANDLED.split(' ').any(|it| self.name_at(pos).ends_with(it));
        let edit = self.plan(|world| building::place(self.item(), click, world));
        let mut edit =
            edit.filter(|it| self.may_edit() && !is_handled && !self.is_on_a_player(it))?;
        accepted(self.hooks.on_place(&mut edit, self.player, self.context))?;
        self.apply(&edit);
        let (pos, state) = *edit.blocks.first()?;
        if self.context.registry().name(state).ends_with("_sign") {
            self.tell(&Happening::SignPlaced(pos));
        }
        Some(())
    }

    fn is_on_a_player(&self, edit: &Edit) -> bool {
        let (registry, own) = (self.context.registry(), self.player.id());
        let is_body =
            |id| !self.context.entity_data::<Appearance>(id).is_some_and(|it| it.is_invisible);
        let near = self.context.entities_near(edit.pos.foot(), 3.0);
        let others =
            near.filter(|it| it.kind == EntityKind::PLAYER && it.id != own && is_body(it.id));
        // A little less than a player, who may be crouching, and whose place is a moment old.
        let bodies = others.map(|it| it.position).chain([self.player.position()]);
        let bodies: Vec<_> = bodies.map(|feet| BoundingBox::standing(feet, 0.58, 1.49)).collect();
        let is_new = |pos: BlockPos, state: BlockState| {
            pos == edit.pos || self.name_at(pos) != registry.name(state)
        };
        edit.blocks.iter().filter(|(pos, state)| is_new(*pos, *state)).any(|(pos, state)| {
            let corner = Vector::new(pos.x.into(), pos.y.into(), pos.z.into());
            let mut boxes = registry.collision_boxes(*state).iter().map(|it| it.moved(corner));
            boxes.any(|part| bodies.iter().any(|body| body.overlaps(part)))
        })
    }

    pub(super) fn use_item(&mut self, facing: Facing) -> Option<()> {
        if WORN.iter().any(|ending| self.item().ends_with(ending)) {
            Avatar::of(self.player).change(OwnState::resend_slots);
        }
        let (item, eyes) = (self.item(), self.eyes());
        let edit =
            self.plan(|it| building::use_bucket(item, eyes, facing, BUCKET_REACH_BLOCKS, it));
        let mut edit = edit.filter(|_| self.may_edit())?;
        let is_scoop = item == "bucket";
        accepted(match is_scoop {
            true => self.hooks.on_break(&mut edit, self.player, self.context),
            false => self.hooks.on_place(&mut edit, self.player, self.context),
        })?;
        if is_scoop && self.mode == GameMode::Creative {
            self.keep_scooped(edit.pos);
        }
        self.apply(&edit);
        Some(())
    }

    /// A client gives itself the full bucket unless it has one, and does not say so.
    fn keep_scooped(&mut self, pos: BlockPos) {
        let full =
            if &*self.name_at(pos) == "minecraft:lava" { "lava_bucket" } else { "water_bucket" };
        Avatar::of(self.player).change(|own| {
            let mut free =
                HOTBAR.chain(9..HOTBAR.start).filter(|slot| !own.slots.contains_key(slot));
            if let Some(slot) =
                free.next().filter(|_| own.slots.values().all(|it| it.name() != full))
            {
                own.put(slot, Item::new(full, 1));
                own.resend_slots();
            }
        });
    }

    pub(super) fn attack(&mut self, target: EntityId) -> Option<()> {
        self.context.entity(target).filter(|it| self.reaches(it.position.block()))?;
        accepted(self.hooks.on_attack(target, self.player, self.context))?;
        show_hurt(self.context, target).ok()
    }

    /// Only for the sign that this player has just placed.
    pub(super) fn write_sign(&mut self, pos: BlockPos, lines: &[String]) {
        let name = self.name_at(pos);
        if self.may_edit() && name.ends_with("_sign") {
            let kind = if name.ends_with("hanging_sign") { "hanging_sign" } else { "sign" };
            let lines: Vec<_> = lines.iter().map(|line| protocol::plain_text(line)).collect();
            self.context.set_block_entity(pos, sign_with(&format!("minecraft:{kind}"), &lines));
        }
    }
}

fn accepted(answer: Answer) -> Option<()> {
    (answer == Answer::Accept).then_some(())
}
