#pragma once

#ifdef HAVE_LINUX

#include <linux/if_packet.h>
#include <sys/socket.h>

#include <array>
#include <span>

#include "base/byte_buffer.h"
#include "base/descriptor.h"

namespace hornbill {

// Takes what waits in a socket with one call.
class Mailbox {
public:
    // Linux grants more than `net.core.rmem_max` only with CAP_NET_ADMIN.
    static void enlarge_buffer(int socket, std::size_t size) {
        if (!set_option(socket, SOL_SOCKET, SO_RCVBUFFORCE, static_cast<int>(size)))
            set_option(socket, SOL_SOCKET, SO_RCVBUF, static_cast<int>(size));
    }

    // Only the pages that messages reach take memory.
    explicit Mailbox(std::size_t largest_message) {
        // The odd kibibyte keeps the starts of the slots from meeting in the cache.
        const std::size_t slot_size = largest_message + 1024;
        const std::span<char> room = storage_.room(most_messages * slot_size);
        for (std::size_t i = 0; i < most_messages; ++i) {
            Slot& slot = slots_[i];
            slot.bytes = {room.subspan(i * slot_size).data(), slot_size};
            msghdr& header = headers_[i].msg_hdr;
            header.msg_name = &slot.sender;
            header.msg_iov = &slot.bytes;
            header.msg_iovlen = 1;
            header.msg_control = slot.notes.data();
        }
    }
    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;

    // Never waits. Returns the number of messages, or -1 with the reason in `errno`.
    int collect(int socket) {
        for (int i = 0; i < used_; ++i) {
            msghdr& header = headers_[static_cast<std::size_t>(i)].msg_hdr;
            header.msg_namelen = sizeof(Slot::sender);
            header.msg_controllen = sizeof(Slot::notes);
        }
        used_ = recvmmsg(socket, headers_.data(), most_messages, MSG_DONTWAIT, nullptr);
        return used_;
    }

    Bytes message(std::size_t index) const {
        return {static_cast<const char*>(slots_[index].bytes.iov_base), headers_[index].msg_len};
    }
    const msghdr& header(std::size_t index) const { return headers_[index].msg_hdr; }
    // For a socket of AF_PACKET.
    const sockaddr_ll& sender(std::size_t index) const { return slots_[index].sender; }

    static constexpr std::size_t most_messages = 64;

private:
    struct Slot {
        iovec bytes;
        sockaddr_ll sender;
        alignas(cmsghdr) std::array<char, 64> notes;
    };

    ByteBuffer storage_;
    std::array<Slot, most_messages> slots_{};
    std::array<mmsghdr, most_messages> headers_{};
    int used_ = most_messages;  // the kernel has overwritten the sizes in that many headers
};

}  // namespace hornbill

#endif
