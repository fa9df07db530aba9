import CLinux
import Glibc
import PairSafeSystem

/// A Video4Linux device, and what may keep it from streaming.
package struct Camera: Sendable {
    package static let usual: Camera = Camera(path: "/dev/video0")

    package let path: String

    /// The cause, if the device itself shows one, and what to do. Asked only after a failure.
    package var fault: String? {
        let device: File
        do {
            device = try Folder.current.open(Array(path.utf8), flags: O_RDWR | O_NONBLOCK)
        } catch {
            guard error.isForbidden else { return "The camera \(path) cannot be opened: \(error)." }
            return "You may not use the camera \(path). Join the group \"video\", and log in again."
        }
        defer { withExtendedLifetime(device) {} }
        var abilities = CameraAbilities()
        guard linux_camera_abilities(device.descriptor, &abilities) == 0 else { return "\(path) is not a camera." }
        if abilities.needs_media_controller {
            return "The camera \(path) does not stream by itself: like Intel's IPU6, it needs libcamera. "
                + "Use a USB camera, or a device that v4l2-relayd feeds from this one."
        }
        return abilities.gives_pictures ? nil : "\(path) gives no pictures. The camera may have another /dev/video."
    }
}
