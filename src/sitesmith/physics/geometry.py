"""Base-pair and step parameters in the standard reference frame, by 3DNA's mid-frame construction.

Lengths are in Å and angles in degrees. Every function takes any leading axes, such as the frames of a trajectory.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

PAIR_PARAMETERS = ("shear", "stretch", "stagger", "buckle", "propeller", "opening")
STEP_PARAMETERS = ("shift", "slide", "rise", "tilt", "roll", "twist")
GROOVES = ("minor", "major")
# Read along the other strand, what lies along or turns about x changes sign.
OTHER_STRAND_SIGNS = np.array([-1, 1, 1, -1, 1, 1])
PHOSPHATE_DIAMETER = 5.8

_TURN_OVER = np.array([1, -1, -1])
_Z = np.array([0.0, 0.0, 1.0])


class Frame(NamedTuple):
    origin: np.ndarray  # (..., 3)
    axes: np.ndarray  # (..., 3, 3), one axis a column

    def to_world(self, local: np.ndarray) -> np.ndarray:
        return local @ self.axes.mT + self.origin[..., None, :]

    def to_local(self, world: np.ndarray) -> np.ndarray:
        return (world - self.origin[..., None, :]) @ self.axes

    def turned_over(self) -> "Frame":
        """The frame as the other strand sees it."""
        return Frame(self.origin, self.axes * _TURN_OVER)

    def at(self, index: int | slice) -> "Frame":
        """Frames picked along the last leading axis."""
        return Frame(self.origin[..., index, :], self.axes[..., index, :, :])


def stack_frames(frames: list[Frame]) -> Frame:
    return Frame(np.stack([f.origin for f in frames], axis=-2), np.stack([f.axes for f in frames], axis=-3))


def fit_frame(standard: np.ndarray, observed: np.ndarray) -> Frame:
    """The frame that carries `standard` (atoms, 3) closest to `observed` (..., atoms, 3)."""
    centre, observed_centre = standard.mean(axis=0), observed.mean(axis=-2)
    left, _, right = np.linalg.svd(observed.mT @ (standard - centre))
    left[..., 2] *= np.linalg.det(left @ right)[..., None]  # a flat base fits its mirror image as well
    axes = left @ right
    return Frame(observed_centre - axes @ centre, axes)


def relate(first: Frame, second: Frame) -> tuple[np.ndarray, Frame]:
    """The three shifts and three turns from `first` to `second`, and the frame halfway between them."""
    first_z, second_z = first.axes[..., 2], second.axes[..., 2]
    hinge = np.cross(first_z, second_z)
    angle = np.arctan2(np.linalg.norm(hinge, axis=-1), np.vecdot(first_z, second_z))
    bend = hinge / np.sinc(angle / np.pi)[..., None]
    half_bend = _rotation(bend / 2)
    start, end = half_bend @ first.axes, half_bend.mT @ second.axes
    twist = np.arctan2(np.vecdot(end[..., 0], start[..., 1]), np.vecdot(end[..., 0], start[..., 0]))[..., None]
    middle = Frame((first.origin + second.origin) / 2, start @ _rotation(_Z * twist / 2))
    shifts = _times(middle.axes.mT, second.origin - first.origin)
    turns = _times(middle.axes.mT, bend) + _Z * twist
    return np.concatenate([shifts, np.degrees(turns)], axis=-1), middle


def either_side(middle: Frame, parameters: np.ndarray) -> tuple[Frame, Frame]:
    """The two frames for which `relate` gives `parameters` and `middle`."""

    def side(half: np.ndarray) -> Frame:
        turns = np.radians(half[..., 3:])
        axes = middle.axes @ _rotation(turns * (1 - _Z)) @ _rotation(turns * _Z)
        return Frame(middle.origin + _times(middle.axes, half[..., :3]), axes)

    return side(-parameters / 2), side(parameters / 2)


def pair_and_step_parameters(forward: Frame, reverse: Frame) -> tuple[np.ndarray, np.ndarray, Frame]:
    """From the frames of one strand's bases and of their partners: pair parameters, step parameters, pair frames."""
    pairs, frames = relate(reverse.turned_over(), forward)
    steps, _ = relate(frames.at(slice(None, -1)), frames.at(slice(1, None)))
    return pairs, steps, frames


def base_frames(pairs: np.ndarray, steps: np.ndarray) -> tuple[Frame, Frame]:
    """The inverse of `pair_and_step_parameters` for one duplex, whose first pair lies at the origin."""
    origin = Frame(np.zeros(3), np.eye(3))
    frames = [origin]
    for step in steps:
        before, after = either_side(origin, step)
        axes = frames[-1].axes @ before.axes.T
        frames.append(Frame(frames[-1].origin + axes @ step[:3], axes @ after.axes))
    reverse, forward = either_side(stack_frames(frames), pairs)
    return forward, reverse.turned_over()


def groove_widths(forward: np.ndarray, reverse: np.ndarray) -> np.ndarray:
    """Minor and major width at each step but the outer two at either end (El Hassan and Calladine 1998).

    `forward` and `reverse` hold each strand's phosphorus at every step. Widths are between the phosphates' surfaces.
    """
    steps = np.arange(2, forward.shape[-2] - 2)

    def across(ahead: int, opposite: int) -> np.ndarray:
        return np.linalg.norm(forward[..., steps + ahead, :] - reverse[..., steps + opposite, :], axis=-1)

    return np.stack([(across(1, -2) + across(2, -1)) / 2, across(-2, 2)], axis=-1) - PHOSPHATE_DIAMETER


def _rotation(vectors: np.ndarray) -> np.ndarray:
    return Rotation.from_rotvec(vectors.reshape(-1, 3)).as_matrix().reshape(*vectors.shape, 3)


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[..., None])[..., 0]
