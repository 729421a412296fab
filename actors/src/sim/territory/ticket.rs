//! Tickets: the reasons for chunks to be held, loaded and simulated.

use std::sync::Arc;

use super::TicketHolder;
use crate::model::settings::WorldSettings;
use crate::model::{BlockPos, ChunkPos, Position, Square};

/// Three squares around one chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ticket {
    pub(crate) center: ChunkPos,
    load_radius: u8,
    margin: u8,
    simulation_radius: Option<u8>,
}

impl Ticket {
    /// The settings must be valid, which keeps every radius small.
    pub(crate) fn player(center: ChunkPos, settings: &WorldSettings) -> Self {
        Self {
            center,
            load_radius: settings.view_distance as u8,
            margin: settings.ticket_margin as u8,
            simulation_radius: Some(settings.simulation_distance as u8),
        }
    }

    /// A player's ticket with another view distance, beyond which nothing is simulated.
    pub(crate) fn with_view(self, distance: u8) -> Self {
        let simulation_radius = self.simulation_radius.map(|radius| radius.min(distance));
        Self { load_radius: distance, simulation_radius, ..self }
    }

    /// Loads one chunk, for a task or for an entity that lands.
    pub(crate) fn single(center: ChunkPos) -> Self {
        Self { center, load_radius: 0, margin: 0, simulation_radius: None }
    }

    /// Loads and simulates an area.
    pub(crate) fn area(center: ChunkPos, radius: u8) -> Self {
        Self { center, load_radius: radius, margin: 0, simulation_radius: Some(radius) }
    }

    /// The chunks that shape the region.
    pub(crate) fn held(self) -> Square {
        Square::new(self.center, i32::from(self.load_radius) + i32::from(self.margin))
    }

    /// Whoever has this ticket, in the middle of its centre chunk.
    pub(crate) fn holder(self, player: Option<&Arc<str>>) -> TicketHolder {
        self.holder_at(self.center.block(8, 0, 8).foot(), player)
    }

    pub(crate) fn holder_at(self, position: Position, player: Option<&Arc<str>>) -> TicketHolder {
        let BlockPos { x, y, z } = position.block();
        TicketHolder { player: player.cloned(), x, y, z, held: self.held() }
    }

    pub(crate) fn loaded(self) -> Square {
        Square::new(self.center, self.load_radius.into())
    }

    pub(crate) fn simulated(self) -> Option<Square> {
        self.simulation_radius.map(|radius| Square::new(self.center, radius.into()))
    }
}
