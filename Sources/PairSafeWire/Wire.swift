import Glibc

/// A value that can cross between the window and its engine. One method both writes and reads it.
package protocol Wired: Sendable {
    init()
    mutating func pass(through wire: inout Wire)
}

/// Bytes that are wiped on release: a secret, a name, pixels, or a whole packet. They do not change once filled.
package final class Parcel: @unchecked Sendable {
    package let bytes: UnsafeMutableRawBufferPointer

    package init(count: Int) { bytes = .allocate(byteCount: count, alignment: 16) }

    package convenience init(copying source: UnsafeRawBufferPointer) {
        self.init(count: source.count)
        bytes.copyMemory(from: source)
    }

    deinit {
        if let start = bytes.baseAddress { explicit_bzero(start, bytes.count) }
        bytes.deallocate()
    }

    package func withBytes<Value>(_ body: (UnsafeRawBufferPointer) throws -> Value) rethrows -> Value {
        try withExtendedLifetime(self) { try body(UnsafeRawBufferPointer(bytes)) }
    }
}

/// A packet is measured before it is written, so that no buffer grows and leaves a copy behind. Both ends are one
/// release on one machine, so numbers cross as they are in memory.
package struct Wire {
    enum Mode { case measuring, writing, reading }

    private(set) var offset: Int = 0
    private(set) var isBroken: Bool = false
    private let mode: Mode
    private let buffer: UnsafeMutableRawBufferPointer

    init(_ mode: Mode, _ buffer: UnsafeMutableRawBufferPointer = .init(start: nil, count: 0)) {
        (self.mode, self.buffer) = (mode, buffer)
    }

    package mutating func pass(_ a: inout some Wired) { a.pass(through: &self) }

    package mutating func pass(_ a: inout some Wired, _ b: inout some Wired) {
        pass(&a)
        pass(&b)
    }

    package mutating func pass(_ a: inout some Wired, _ b: inout some Wired, _ c: inout some Wired) {
        pass(&a, &b)
        pass(&c)
    }

    package mutating func pass(_ parcel: inout Parcel) {
        var count = parcel.bytes.count
        pass(count: &count)
        if mode == .reading { parcel = Parcel(count: count) }
        withExtendedLifetime(parcel) { copy(parcel.bytes) }
    }

    var isReading: Bool { mode == .reading }

    /// Each element takes a byte at least, so no count can be more than what is left.
    mutating func pass(count: inout Int) {
        pass(&count)
        if isReading, !(0...buffer.count - offset).contains(count) { (count, isBroken) = (0, true) }
    }

    mutating func copy(_ bytes: UnsafeMutableRawBufferPointer) {
        guard mode == .measuring || bytes.count <= buffer.count - offset else {
            isBroken = true
            return
        }
        defer { offset += bytes.count }
        guard mode != .measuring else { return }
        let place = UnsafeMutableRawBufferPointer(rebasing: buffer[offset..<offset + bytes.count])
        (isReading ? bytes : place).copyMemory(from: UnsafeRawBufferPointer(isReading ? place : bytes))
    }

    mutating func refuse() { isBroken = true }
}

extension Int: Wired {
    package mutating func pass(through wire: inout Wire) { withUnsafeMutableBytes(of: &self) { wire.copy($0) } }
}

extension UInt8: Wired {
    package mutating func pass(through wire: inout Wire) { withUnsafeMutableBytes(of: &self) { wire.copy($0) } }
}

extension Bool: Wired {
    package mutating func pass(through wire: inout Wire) {
        var byte: UInt8 = self ? 1 : 0
        wire.pass(&byte)
        self = byte != 0
    }
}

extension String: Wired {
    package mutating func pass(through wire: inout Wire) {
        var text = withUTF8 { Parcel(copying: UnsafeRawBufferPointer($0)) }
        wire.pass(&text)
        if wire.isReading { self = text.withBytes { String(decoding: $0, as: UTF8.self) } }
    }
}

extension Array: Wired where Element: Wired {
    package mutating func pass(through wire: inout Wire) {
        var count = count
        wire.pass(count: &count)
        for index in 0..<count where !wire.isBroken {
            if wire.isReading { append(Element()) }
            wire.pass(&self[index])
        }
    }
}

extension Optional: Wired where Wrapped: Wired {
    package init() { self = nil }

    package mutating func pass(through wire: inout Wire) {
        var (isThere, value) = (self != nil, self ?? Wrapped())
        wire.pass(&isThere)
        if isThere { wire.pass(&value) }
        self = isThere ? value : nil
    }
}

/// An enumeration without payloads, which crosses as its place among the cases.
package protocol WiredCase: Wired, CaseIterable, Equatable where AllCases == [Self] {}

extension WiredCase {
    package init() { self = Self.allCases[0] }

    package mutating func pass(through wire: inout Wire) {
        var place = Self.allCases.firstIndex(of: self) ?? 0
        wire.pass(&place)
        if Self.allCases.indices.contains(place) { self = Self.allCases[place] } else { wire.refuse() }
    }
}
