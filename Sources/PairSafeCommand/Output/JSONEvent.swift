import PairSafe

/// One line of `--json` output.
struct JSONEvent: Sendable {
    let name: String
    private var fields: [(key: String, value: any JSONValue)]

    init(_ name: String, _ fields: KeyValuePairs<String, any JSONValue> = [:]) {
        self.name = name
        self.fields = Array(fields)
    }

    mutating func add(_ key: String, _ value: some JSONValue) { fields.append((key, value)) }

    func appendLine(to output: inout [UInt8]) {
        output += "{\"event\":".utf8
        name.appendJSON(to: &output)
        for (key, value) in fields {
            output.append(UInt8(ascii: ","))
            key.appendJSON(to: &output)
            output.append(UInt8(ascii: ":"))
            value.appendJSON(to: &output)
        }
        output += "}\n".utf8
    }
}

protocol JSONValue: Sendable {
    func appendJSON(to output: inout [UInt8])
}

extension Int: JSONValue {
    func appendJSON(to output: inout [UInt8]) { output += description.utf8 }
}

extension Bool: JSONValue {
    func appendJSON(to output: inout [UInt8]) { output += description.utf8 }
}

extension String: JSONValue {
    /// Escapes more than JSON demands, because JSON is often read on a terminal.
    func appendJSON(to output: inout [UInt8]) {
        output.append(UInt8(ascii: "\""))
        defer { output.append(UInt8(ascii: "\"")) }
        var text = self
        let isPlain = text.withUTF8 { bytes in
            guard bytes.allSatisfy({ $0 >= 0x20 && $0 < 0x7f && $0 != 0x22 && $0 != 0x5c }) else { return false }
            output.append(contentsOf: bytes)
            return true
        }
        if isPlain { return }
        for scalar in unicodeScalars {
            if scalar.isHiddenOrControl {
                for unit in scalar.utf16 { output += ("\\u" + hexadecimal(unit, digits: 4)).utf8 }
            } else if scalar.isASCII {
                if scalar == "\"" || scalar == "\\" { output.append(UInt8(ascii: "\\")) }
                output.append(UInt8(ascii: scalar))
            } else {
                output += scalar.utf8
            }
        }
    }
}

extension [String]: JSONValue {
    func appendJSON(to output: inout [UInt8]) {
        output.append(UInt8(ascii: "["))
        for (index, element) in enumerated() {
            if index > 0 { output.append(UInt8(ascii: ",")) }
            element.appendJSON(to: &output)
        }
        output.append(UInt8(ascii: "]"))
    }
}
