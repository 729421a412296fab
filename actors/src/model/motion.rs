//! Where an entity looks, and how fast it goes.

use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

use super::{Position, hash};

/// Where an entity looks, in degrees, as in Minecraft.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facing {
    /// 0 is south, and 90 is west.
    pub yaw: f32,
    /// -90 is up, and 90 is down.
    pub pitch: f32,
}

impl Facing {
    /// The facing with these angles.
    pub const fn new(yaw: f32, pitch: f32) -> Self {
        Self { yaw, pitch }
    }

    /// Looking the way that `direction` points. Every machine gives the same angles.
    pub fn along(direction: Vector) -> Self {
        let Vector { x, y, z } = direction;
        let [yaw, pitch] = [libm::atan2(-x, z), libm::atan2(-y, libm::hypot(x, z))];
        Self::new(yaw.to_degrees() as f32, pitch.to_degrees() as f32)
    }

    /// One block in the direction of looking.
    pub fn direction(self) -> Vector {
        let [yaw, pitch] = [self.yaw, self.pitch].map(|angle| f64::from(angle).to_radians());
        let level = libm::cos(pitch);
        Vector::new(-libm::sin(yaw) * level, -libm::sin(pitch), libm::cos(yaw) * level)
    }

    pub(crate) fn is_finite(self) -> bool {
        self.yaw.is_finite() && self.pitch.is_finite()
    }
}

/// Where an entity is, and where it looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Where its feet are.
    pub position: Position,
    /// Where it looks.
    pub facing: Facing,
}

/// A distance and a direction, in blocks; as a velocity, in blocks a tick. One [`Position`] minus
/// another gives one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vector {
    /// East.
    pub x: f64,
    /// Up.
    pub y: f64,
    /// South.
    pub z: f64,
}

impl Vector {
    /// No distance.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);

    /// The vector with these parts.
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// How long it is.
    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y + self.z * self.z).sqrt()
    }

    /// The same direction with another length. Zero stays zero.
    #[must_use]
    pub fn with_length(self, length: f64) -> Self {
        if self.length() > 0.0 { self * (length / self.length()) } else { Self::ZERO }
    }

    pub(crate) fn is_finite(self) -> bool {
        self.axes().iter().all(|axis| axis.is_finite())
    }

    pub(crate) fn axes(self) -> [f64; 3] {
        [self.x, self.y, self.z]
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Mul<f64> for Vector {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Add<Vector> for Position {
    type Output = Self;

    fn add(self, by: Vector) -> Self {
        Self::new(self.x + by.x, self.y + by.y, self.z + by.z)
    }
}

impl Sub for Position {
    type Output = Vector;

    fn sub(self, from: Self) -> Vector {
        Vector::new(self.x - from.x, self.y - from.y, self.z - from.z)
    }
}

/// An entity's facing and velocity, as they are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// Where it looks.
    pub facing: Facing,
    /// In blocks a tick.
    pub velocity: Vector,
}

impl Motion {
    /// Whether it is that of an entity that has never been given any.
    pub fn is_unset(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn digest(&self, start: u64) -> u64 {
        let angles = [self.facing.yaw, self.facing.pitch].map(f64::from);
        let parts = angles.into_iter().chain(self.velocity.axes()).filter(|_| !self.is_unset());
        parts.fold(start, |sum, part| hash::combine(sum, (part + 0.0).to_bits()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_are_minecrafts() {
        assert_eq!(Facing::along(Vector::new(-2.0, 0.0, 0.0)), Facing::new(90.0, 0.0));
        assert_eq!(Facing::along(Vector::new(0.0, 1.0, 1.0)), Facing::new(0.0, -45.0));
        let way = Vector::new(3.0, -4.0, -5.0);
        let error = Facing::along(way).direction() + way.with_length(-1.0);
        assert!(error.length() < 1e-6);
    }
}
