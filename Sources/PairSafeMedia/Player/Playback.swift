/// Where playing stands, as mpv reports it. mpv may have been taken over by an item, so nothing in it is trusted.
package struct Playback: Equatable, Sendable {
    static let observedProperties: [String] = ["time-pos", "duration", "pause", "focused", "current-ao", "current-vo"]

    /// In seconds. Nil until playing has begun.
    package private(set) var position: Double?
    package private(set) var duration: Double?
    package private(set) var isPaused: Bool = false
    /// True if there is sound, but no device to play it on.
    package private(set) var lacksSoundDevice: Bool = false
    package private(set) var hasWindow: Bool = false
    private(set) var isWindowFocused: Bool = false

    /// Takes a line such as `{"event":"property-change","id":1,"name":"pause","data":true}`, and ignores any other.
    mutating func receive(_ line: ArraySlice<UInt8>) {
        let words = line.split { "{}\":,".utf8.contains($0) }.map { String(decoding: $0, as: UTF8.self) }
        func value(of key: String) -> String? { words.drop { $0 != key }.dropFirst().first }
        guard value(of: "event") == "property-change", let data = value(of: "data") else { return }
        let seconds = Double(data).flatMap { $0.magnitude < 1e9 ? max(0, $0) : nil }
        switch value(of: "name") {
        case "time-pos": position = seconds ?? position
        case "duration": duration = seconds ?? duration
        case "pause": isPaused = data == "true"
        case "focused": isWindowFocused = data == "true"
        case "current-ao": lacksSoundDevice = data == "null"
        case "current-vo": hasWindow = data != "tct" && data != "null"
        default: break
        }
    }
}
