/// Short only at the end of what `read` gives.
func fill(_ buffer: UnsafeMutableRawBufferPointer, read: (UnsafeMutableRawBufferPointer) throws -> Int) rethrows -> Int
{
    var filled = 0
    while filled < buffer.count {
        let count = try read(.init(rebasing: buffer[filled...]))
        if count == 0 { break }
        filled += count
    }
    return filled
}

/// A reader that gave up because of `cancellation` does not pass for one that reached the end.
func fill(
    _ buffer: UnsafeMutableRawBufferPointer, unless cancellation: Cancellation,
    read: (UnsafeMutableRawBufferPointer) throws -> Int
) throws -> Int {
    try fill(buffer) { rest in
        let count = try read(rest)
        try cancellation.check()
        return count
    }
}
