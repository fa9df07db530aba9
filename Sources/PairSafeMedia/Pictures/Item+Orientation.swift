import PairSafe

extension Item {
    /// What people have asked for. It comes on top of the file's own orientation, which the decoders apply.
    package var orientation: Orientation { Orientation(quarterTurns: quarterTurns) }
}
