//! Nothing is doubled or set back, what changed together is saved together, and what was saved
//! stays saved.

use std::collections::BTreeSet;

use chunkloom::EntityId;

use crate::disk::{Contents, Purses, decode};
use crate::game::{Account, OldLabel, Purse};

/// The world as it was when a save was asked for.
pub(crate) struct Snapshot {
    purses: Purses,
    despawned: BTreeSet<EntityId>,
}

pub(crate) struct Ledger {
    /// As the game has last changed them, or as the session found them.
    live: Purses,
    /// Those who are gone, for as long as the disk may still get them.
    despawned: BTreeSet<EntityId>,
    on_disk: Purses,
}

impl Ledger {
    pub(crate) fn new(disk: &Contents) -> Self {
        Self { live: disk.purses(), despawned: BTreeSet::new(), on_disk: disk.purses() }
    }

    /// Those that the game has changed, in order of id. Which others are stored depends on timing.
    pub(crate) fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.live.iter().filter(|(_, it)| it.version > 0).map_while(|(account, _)| match account {
            Account::Entity(id) => Some(*id),
            _ => None,
        })
    }

    pub(crate) fn note_join(&mut self, id: EntityId) {
        self.live.entry(Account::Entity(id)).or_default();
    }

    /// A second copy repeats a version, and so does one that was lost or loaded from an old save.
    pub(crate) fn note_change(&mut self, account: Account, purse: Purse) {
        let before = self.live.insert(account.clone(), purse).unwrap_or_default();
        assert_eq!(
            purse.version,
            before.version + 1,
            "{account:?} went from {before:?} to {purse:?}"
        );
        assert!(!self.is_despawned(&account), "{account:?} is back from the dead");
    }

    pub(crate) fn note_despawn(&mut self, id: EntityId) {
        self.live.remove(&Account::Entity(id));
        assert!(self.despawned.insert(id), "{id} has despawned twice");
    }

    fn is_despawned(&self, account: &Account) -> bool {
        matches!(account, Account::Entity(id) if self.despawned.contains(id))
    }

    /// A crash may follow any save, so each must leave a whole world.
    pub(crate) fn check_disk(&mut self, disk: &Contents) {
        let purses = disk.purses();
        let gold = purses.values().map(|purse| purse.gold).sum::<i64>() + disk.gold_in_transit();
        let behind = || {
            purses
                .iter()
                .filter(|(account, it)| self.live.get(account).is_some_and(|live| live != *it))
        };
        assert_eq!(
            gold,
            0,
            "a crash now would change the gold; behind: {:?}",
            behind().collect::<Vec<_>>()
        );
        for (account, old) in &self.on_disk {
            match purses.get(account) {
                Some(new) => {
                    assert!(new.version >= old.version, "{account:?} was saved, and is older now")
                }
                None => assert!(self.is_despawned(account), "{account:?} was saved, and is gone"),
            }
        }
        for (_, entity) in disk.entities.values() {
            let is_kept =
                decode::<OldLabel>(&entity.data).is_none_or(|label| label.is_ok_and(|it| it.0));
            assert!(is_kept, "data that could not be read was saved over: {entity:?}");
        }
        self.on_disk = purses;
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot { purses: self.live.clone(), despawned: self.despawned.clone() }
    }

    /// A save has been acknowledged, so the disk has all that there was when it was asked for, also
    /// those who were in transit.
    pub(crate) fn check_saved(&mut self, snapshot: &Snapshot) {
        for (account, purse) in snapshot.purses.iter().filter(|(it, _)| !self.is_despawned(it)) {
            let saved = self.on_disk.get(account);
            let is_saved = saved.is_some_and(|saved| saved.version >= purse.version);
            assert!(is_saved, "{account:?} had {purse:?} at a save, and the disk has {saved:?}");
        }
        for id in &snapshot.despawned {
            let saved = self.on_disk.get(&Account::Entity(*id));
            assert_eq!(saved, None, "{id} had despawned before a save");
        }
    }

    /// No save that is under way has these, and the disk has not.
    pub(crate) fn forget_despawned(&mut self, snapshot: &Snapshot) {
        self.despawned.retain(|id| !snapshot.despawned.contains(id));
    }
}
