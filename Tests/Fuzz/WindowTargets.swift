import PairSafeWire

extension Target {
    static func packets() -> Target {
        func bytes(_ packet: some Packet) -> [UInt8] { Packets.sealed(packet).withBytes { Array($0.dropFirst(8)) } }
        func opened(_ input: [UInt8]) -> (any Packet)? { Packets.opened(input.withUnsafeBytes(Parcel.init(copying:))) }
        var (cell, pixels) = (Cell(), Pixels())
        (pixels.width, pixels.height, pixels.bytes) = (
            1, 1, [UInt8](repeating: 9, count: 3).withUnsafeBytes(Parcel.init(copying:))
        )
        cell.pixels = pixels
        let form = Form(
            "Title", figures: [.init(pixels, caption: "a")], fields: [.init(.secret, "PIN")],
            buttons: [.init(.held, "b")])
        let seeds = [
            bytes(cell), bytes(form), bytes(Listing()), bytes(Sight()), bytes(FormReply()), bytes(Wish(.open)),
        ]
        return Target(name: "packets", seeds: seeds) { input in
            guard let packet = opened(input) else { throw Refused() }
            check(opened(bytes(packet)).map { bytes($0) } == bytes(packet), "a packet can be written back")
            guard let pixels = (packet as? Cell)?.pixels else { return }
            check(pixels.bytes.bytes.count == pixels.width * pixels.height * 3, "pixels are all there")
        }
    }
}
