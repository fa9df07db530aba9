import PairSafeSandbox
import Testing

@Suite struct RemedyTests {
    @Test func aSystemCountsAsItsNearestKnownRelative() {
        #expect(Distribution(id: "ubuntu", like: "debian") == .ubuntu)
        #expect(Distribution(id: "raspbian", like: "debian") == .debian)
        #expect(Distribution(id: "almalinux", like: "rhel centos fedora") == .fedora)
        #expect(Distribution(id: "", like: "") == .other)
    }

    @Test(arguments: Distribution.allCases)
    func noRemedyUsesAnotherSystemsPackageManager(_ system: Distribution) {
        let managers: [Distribution: String] = [.debian: "apt", .ubuntu: "apt", .fedora: "dnf", .arch: "pacman"]
        for part in OptionalPart.allCases {
            for other in managers.values where other != managers[system] {
                #expect(!part.remedy(on: system).contains("sudo \(other) "))
            }
        }
    }

    @Test func patentedCodecsComeFromWhereEachSystemKeepsThem() {
        #expect(OptionalPart.heicDecoder.remedy(on: .fedora).hasSuffix("dnf install libheif-freeworld"))
        #expect(OptionalPart.videoCodecs.remedy(on: .fedora).contains("RPM Fusion"))
        #expect(OptionalPart.libheif.remedy(on: .ubuntu).hasSuffix("libheif-plugin-libde265"))
    }
}
