// Farthest point sampling on the tree goes in rounds.
//
// In a round's parallel part, the new picks lower the clearances that they can reach, and all
// points above a bar are listed as contenders. In its serial part, one set of lanes samples among
// those alone. That gives the true picks for as long as they stay above the bar, since no other
// point is.
#pragma once

#include "tree/sampling/job.hpp"

namespace plesio::detail {

/// Ordered by who is picked first.
template <class Scalar>
struct Standing {
  PLESIO_INLINE bool beats(const Standing& other) const {
    return (clearance > other.clearance) | ((clearance == other.clearance) & (index < other.index));
  }

  /// The best of all lanes.
  template <LaneModel Lanes>
  PLESIO_INLINE static Standing best(const Lanes& lanes, const PerLane<Lanes, Standing>& all) {
    const Scalar most = lanes.max([&](int lane) { return all[lane].clearance; });
    return {most, lanes.min([&](int lane) {
              return all[lane].clearance == most ? all[lane].index : largest<int32_t>;
            })};
  }

  Scalar clearance;
  int32_t index;
};

/// One cloud's state between rounds.
template <class Scalar>
struct SamplingRound {
  static constexpr int held = 16;  // By each lane.
  static constexpr int capacity = held * lane_count;
  static constexpr int64_t over = largest<int64_t>;

  using Gap = std::byte[120];  // Keeps what many workers change in cache lines of its own.

  // These three order the work of all workers.
  int64_t number;  // Or `over`.
  Gap after_number;
  int64_t tasks_taken;
  Gap after_taken;
  int64_t tasks_done;
  Gap after_done;

  int32_t listed;                            // It may pass the capacity.
  std::make_signed_t<Bits<Scalar>> highest;  // The bits of the largest clearance.
  Gap after_highest;

  Standing<Scalar> bar;
  Scalar margin;  // The next bar is this much lower, relatively.
  int32_t wanted;
  int32_t made;
  int32_t fresh;  // The picks that clearances have yet to reflect.
  Point<Scalar> picks[capacity];
  Point<Scalar> contenders[capacity];
  Scalar clearances[capacity];
};

/// The serial part.
template <LaneModel Lanes, class Scalar>
class Contest {
  using Round = SamplingRound<Scalar>;

 public:
  PLESIO_INLINE Contest(const Lanes& lanes, Round& round)
      : lanes_(lanes),
        round_(round),
        listed_(round.listed),
        bar_(round.bar),
        margin_(round.margin),
        made_(round.made) {
    PLESIO_UNROLL
    for (int j = 0; j < Round::held; ++j) {
      lanes.each([&](int lane) {
        const int slot = j * lane_count + lane;
        const Point<Scalar> p = slot < listed_ ? round.contenders[slot] : Point<Scalar>{};
        x_[j][lane] = p.x;
        y_[j][lane] = p.y;
        z_[j][lane] = p.z;
        index_[j][lane] = p.index;
        clearance_[j][lane] = slot < listed_ ? round.clearances[slot] : no_clearance<Scalar>;
      });
    }
  }

  /// Makes the picks that it can, and sets the next bar. Returns whether the cloud needs more.
  template <class Write>
  PLESIO_INLINE bool run(const Write& write) {
    const int32_t before = made_;
    const int32_t wanted = round_.wanted;
    const auto highest = bit_cast<Scalar>(round_.highest);
    find_leaders([](int, int) {});
    if (listed_ > Round::capacity) {
      raise_bar();
    } else if (listed_ == 0) {
      lower_bar(highest);
    } else {
      pick(smaller(wanted - made_, +Round::capacity), write);
      aim_margin(highest);
      if (made_ - before < Round::capacity) lower_bar(bar_.clearance);
    }
    lanes_.sync();
    on_lane(lanes_, 0, [&] {
      round_.listed = 0;
      round_.highest = 0;
      round_.bar = bar_;
      round_.margin = margin_;
      round_.made = made_;
      round_.fresh = made_ - before;
    });
    return made_ < wanted;
  }

 private:
  /// Each lane's best, after `update(j, lane)`.
  template <class Update>
  PLESIO_INLINE void find_leaders(const Update& update) {
    PerLane<Lanes, Scalar> most;
    PerLane<Lanes, int32_t> index = {};
    lanes_.each([&](int lane) { most[lane] = no_clearance<Scalar>; });
    PLESIO_UNROLL
    for (int j = 0; j < Round::held; ++j) {
      lanes_.each([&](int lane) {
        update(j, lane);
        const Standing<Scalar> own{clearance_[j][lane], index_[j][lane]};
        const bool leads = own.beats({most[lane], index[lane]});
        most[lane] = leads ? own.clearance : most[lane];
        index[lane] = leads ? own.index : index[lane];
        leader_row_[lane] = leads ? j : leader_row_[lane];
      });
    }
    lanes_.each([&](int lane) { leaders_[lane] = {most[lane], index[lane]}; });
  }

  template <class Write>
  PLESIO_INLINE void pick(int32_t most, const Write& write) {
    for (int32_t fresh = 0; fresh < most; ++fresh, ++made_) {
      const auto best = Standing<Scalar>::best(lanes_, leaders_);
      if (!lanes_.uniform(best.beats(bar_))) return;
      const Point<Scalar> p = round_.contenders[lanes_.max([&](int lane) {
        return best.beats(leaders_[lane]) ? 0 : leader_row_[lane] * lane_count + lane;
      })];
      on_lane(lanes_, 0, [&] {
        round_.picks[fresh] = p;
        write(made_, p.index);
      });
      find_leaders([&](int j, int lane) {
        const Point<Scalar> own{x_[j][lane], y_[j][lane], z_[j][lane], 0};
        clearance_[j][lane] = smaller(clearance_[j][lane], squared_distance(own, p));
      });
    }
  }

  /// To the worst of the lanes' leaders, which about a quarter of those above the old bar beat.
  PLESIO_INLINE void raise_bar() {
    const Scalar least = lanes_.min([&](int lane) { return leaders_[lane].clearance; });
    bar_ = {least, lanes_.max([&](int lane) {
              return leaders_[lane].clearance == least ? leaders_[lane].index : 0;
            })};
  }

  /// By the margin that this round had, corrected towards a list that is two thirds full.
  PLESIO_INLINE void aim_margin(Scalar highest) {
    constexpr int aim = Round::capacity * 2 / 3;
    const Scalar had = bar_.clearance > 0 && is_finite(highest) ? highest / bar_.clearance - 1 : 1;
    const Scalar correction = std::sqrt(std::sqrt(aim / static_cast<Scalar>(listed_)));
    margin_ = clamp<Scalar>(had * correction, 0x1p-16, 1);
  }

  PLESIO_INLINE void lower_bar(Scalar from) { bar_ = {from / (1 + margin_), largest<int32_t>}; }

  const Lanes& lanes_;
  Round& round_;
  int32_t listed_;
  Standing<Scalar> bar_;
  Scalar margin_;
  int32_t made_;
  PerLane<Lanes, Scalar> x_[Round::held];
  PerLane<Lanes, Scalar> y_[Round::held];
  PerLane<Lanes, Scalar> z_[Round::held];
  PerLane<Lanes, Scalar> clearance_[Round::held];
  PerLane<Lanes, int32_t> index_[Round::held];
  PerLane<Lanes, Standing<Scalar>> leaders_;
  PerLane<Lanes, int32_t> leader_row_ = {};
};

}  // namespace plesio::detail
