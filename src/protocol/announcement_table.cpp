#include "protocol/announcement_table.h"

namespace hornbill {

bool AnnouncementTable::add(const Rendezvous& place, Announcement announcement, Seconds now) {
    remove(place);
    while (table_.size() > 0 && table_.begin()->second.kept_until < now)
        remove(table_.begin()->first);
    const bool has_room = !table_.full();
    if (!has_room) remove(table_.begin()->first);
    table_.put(place, std::move(announcement));
    ++counts_[slot_of(place)];
    ++size_;
    return has_room;
}

std::optional<AnnouncementTable::Announcement> AnnouncementTable::take(const Rendezvous& place,
                                                                       Seconds now) {
    std::optional<Announcement> found = remove(place);
    if (found && found->kept_until < now) found.reset();
    return found;
}

std::optional<AnnouncementTable::Announcement> AnnouncementTable::remove(Rendezvous place) {
    std::optional<Announcement> found = table_.take(place);
    if (found) {
        --counts_[slot_of(place)];
        --size_;
    }
    return found;
}

}  // namespace hornbill
