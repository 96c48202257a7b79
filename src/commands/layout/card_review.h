// Whether a card's set-up suits the threads that read it.
#pragma once

#include <string>
#include <vector>

#include "threads/card.h"
#include "threads/layout.h"

namespace hornbill {

struct CardReview {
    Card card;
    std::vector<std::string> readers{};
    std::vector<std::string> warnings{};
    std::vector<std::string> commands{};  // for the operator's shell; nothing runs them
};

CardReview review_card(Card card, InterfaceSettings::Fanout fanout, const Layout& layout,
                       const Topology& topology);

}  // namespace hornbill
