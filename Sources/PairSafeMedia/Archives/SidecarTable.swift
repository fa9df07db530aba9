import CDecoders

/// The small files that describe an export's pictures, as rows of fields. jansson and libcsv read them in a confined
/// child. Calls block.
package final class SidecarTable {
    package enum Form: UInt8 { case json, csv }

    private static let endOfField: UInt8 = 0x1f
    private static let endOfRow: UInt8 = 0x1e

    private static let mostFields: Int = 2_000_000

    private let child: LastingDecoder

    package init(decoder: ConfinedDecoder) { child = LastingDecoder(decoder, job: .sidecar) }

    /// JSON gives a row for each value outside its lists: the keys, joined by dots, and the value. A file that is not
    /// of this form has no rows.
    package func rows(of file: any Content, as form: Form) throws -> [[String]] {
        let marked = try ContentInMemory(capacity: file.size + 1) { buffer in
            buffer[0] = form.rawValue
            return try 1 + file.read(into: .init(rebasing: buffer[1...]), at: 0)
        }
        return try child.answer(to: marked, limit: (form == .json ? 8 : 2) * marked.size).withBytes(Self.rows(in:))
    }

    package static func rows(in answer: UnsafeRawBufferPointer) -> [[String]] {
        guard answer.count(where: { $0 == endOfField || $0 == endOfRow }) <= mostFields else { return [] }
        return answer.split(separator: endOfRow).map { row in
            row.split(separator: endOfField, omittingEmptySubsequences: false).dropLast().map {
                String(decoding: $0, as: UTF8.self)
            }
        }
    }

    /// What the confined child says.
    package static func answer(for marked: ContentInMemory) -> ContentInMemory {
        let file = ContentInMemory(capacity: max(0, marked.size - 1)) { marked.read(into: $0, at: 1) }
        let isJSON = marked.withBytes(\.first) == Form.json.rawValue
        // JSON is UTF-8 unless a mark says otherwise, and a spreadsheet may have saved a table in anything.
        let decoder = isJSON ? TextDecoder(markedIn: file.withBytes { Array($0.prefix(4)) }) : TextDecoder(for: file)
        var output: [UInt8] = []
        (decoder.map { file.withBytes($0.decode).text } ?? file).withBytes { text in
            let text = UnsafeRawBufferPointer(rebasing: text.dropFirst(text.starts(with: [0xef, 0xbb, 0xbf]) ? 3 : 0))
            guard isJSON else { return append(table: text, to: &output) }
            let root = json_loadb(text.baseAddress?.assumingMemoryBound(to: CChar.self), text.count, 0, nil)
            append(root, named: nil, depth: 0, to: &output)
            json_decref(root)
        }
        return ContentInMemory(taking: output)
    }

    private static func append(
        _ value: UnsafeMutablePointer<json_t>?, named name: String?, depth: Int, to output: inout [UInt8]
    ) {
        var text = ""
        switch value?.pointee.type {
        case JSON_OBJECT where depth < 2:
            var member = json_object_iter(value)
            while let place = member {
                let key = String(String(cString: json_object_iter_key(place)).prefix(32))
                append(
                    json_object_iter_value(place), named: name.map { "\($0).\(key)" } ?? key, depth: depth + 1,
                    to: &output)
                member = json_object_iter_next(value, place)
            }
            return
        case JSON_STRING: text = String(cString: json_string_value(value))
        case JSON_INTEGER: text = "\(json_integer_value(value))"
        case JSON_TRUE: text = "true"
        default: break
        }
        guard let name else { return }
        for field in [name, text] { append(field: field.utf8, to: &output) }
        output.append(endOfRow)
    }

    private static func append(table text: UnsafeRawBufferPointer, to output: inout [UInt8]) {
        var parser = csv_parser()
        guard csv_init(&parser, 0) == 0 else { return }
        defer { csv_free(&parser) }
        // Spreadsheets in much of Europe save with semicolons.
        if text.first(where: { ",;\n".utf8.contains($0) }) == UInt8(ascii: ";") {
            csv_set_delim(&parser, UInt8(ascii: ";"))
        }
        let takeField: @convention(c) (UnsafeMutableRawPointer?, Int, UnsafeMutableRawPointer?) -> Void = {
            start, count, output in
            guard let output = output?.assumingMemoryBound(to: [UInt8].self) else { return }
            SidecarTable.append(field: UnsafeRawBufferPointer(start: start, count: count), to: &output.pointee)
        }
        let takeRow: @convention(c) (Int32, UnsafeMutableRawPointer?) -> Void = {
            $1?.assumingMemoryBound(to: [UInt8].self).pointee.append(SidecarTable.endOfRow)
        }
        withUnsafeMutablePointer(to: &output) { output in
            csv_parse(&parser, text.baseAddress, text.count, takeField, takeRow, output)
            csv_fini(&parser, takeField, takeRow, output)
        }
    }

    private static func append(field: some Collection<UInt8>, to output: inout [UInt8]) {
        output += field.filter { $0 != endOfField && $0 != endOfRow } + [endOfField]
    }
}
