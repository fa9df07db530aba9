import PairSafe

/// Turns reports of one piece of work into a line with its rate and the time left.
struct ProgressBar: Sendable {
    /// The rate is that of the last few seconds, so that it follows a link that changes speed.
    private static let window: Duration = .seconds(5)

    private(set) var latest: TransferProgress
    private(set) var updated: Duration
    private var samples: [(time: Duration, done: Int)]

    init(_ progress: TransferProgress, at now: Duration) {
        (latest, updated, samples) = (progress, now, [(now, progress.done)])
    }

    mutating func record(_ progress: TransferProgress, at now: Duration) {
        if progress.done < latest.done { samples = [] }
        (latest, updated) = (progress, now)
        samples.append((now, progress.done))
        while samples.count > 2, now - samples[0].time > Self.window { samples.removeFirst() }
    }

    /// The bar shrinks, then goes, to fit the width.
    func line(partner: String?, width: Int) -> String {
        let fraction = latest.total > 0 ? min(max(Double(latest.done) / Double(latest.total), 0), 1) : 0
        let figures = (["\(Int(fraction * 100))%"] + pace).joined(separator: "  ")
        let label = latest.activity.label(items: latest.items, partner: partner)
        let length = min(20, width - displayWidth(label) - 30)
        guard length >= 5 else { return "\(label)  \(figures)" }
        let filled = Int(fraction * Double(length))
        let bar = String(repeating: "#", count: filled) + String(repeating: ".", count: length - filled)
        return "\(label)  [\(bar)]  \(figures)"
    }

    private var pace: [String] {
        guard let first = samples.first, updated - first.time >= .milliseconds(200) else { return [] }
        let rate = (Double(latest.done) - Double(first.done)) / ((updated - first.time) / .seconds(1))
        guard rate >= 1 else { return [] }
        let left = max(0, Double(latest.total) - Double(latest.done)) / rate
        return [byteCount(Int(min(rate, 1e18))) + "/s", timeSpan(seconds: Int(min(left.rounded(.up), 1e9)))]
    }
}

extension TransferProgress.Activity {
    /// The word in JSON.
    var name: String {
        switch self {
        case .adding: "adding"
        case .exporting: "exporting"
        case .verifying: "verifying"
        case .backingUp: "backing-up"
        case .restoring: "restoring"
        case .reading: "reading"
        case .sending: "sending"
        case .receiving: "receiving"
        case .partnerAdding: "partner-adding"
        }
    }

    fileprivate func label(items: Int, partner: String?) -> String {
        let what = counted(items, "item")
        return switch self {
        case .adding: "Adding \(what)"
        case .exporting: "Exporting \(what)"
        case .verifying: "Checking \(what)"
        case .backingUp: "Backing up \(what)"
        case .restoring: "Restoring \(what)"
        case .reading: "Reading \(what)"
        case .sending: "Sending \(what)" + (partner.map { " to \($0)" } ?? "")
        case .receiving: "Receiving \(what)" + (partner.map { " from \($0)" } ?? "")
        case .partnerAdding: "\(partner ?? "Your partner") is adding \(what)"
        }
    }
}
