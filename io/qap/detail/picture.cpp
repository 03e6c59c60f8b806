#include "qapx/io/qap/detail/picture.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "qapx/io/qap/detail/boxes.hpp"
#include "qapx/io/qap/detail/layout_figures.hpp"
#include "qapx/io/report/markup.hpp"

namespace qapx::io::detail {
namespace {

constexpr const char* kBlue = "#0072b2";
constexpr const char* kOrange = "#d55e00";
constexpr const char* kMuted = "fill='#59636e' font-size='11'";
constexpr double kMargin = 24;
constexpr double kHeading = 84;
constexpr double kLine = 16;
// A generous mean width of a letter at 12 px, since SVG cannot measure text.
constexpr double kLetter = 7.2;
constexpr std::size_t kLongestLabel = 30;
constexpr std::size_t kMostTenants = 6;  // The most facilities that one box names.
constexpr int kMostArrows = 12;
constexpr std::size_t kMostBars = 16;

/// A label that is a space would not show.
std::string visible(const std::string& label) {
  return label == " " ? "␣" : shorten(label, kLongestLabel);
}

class LayoutDrawing {
 public:
  LayoutDrawing(const LayoutView& view, const LayoutFigures& figures)
      : view_(view), base_(view.instance.base), figures_(figures), tenants_(base_.locations()) {
    for (const int facility : figures.by_share) tenants_[view.at[facility]].push_back(facility);
    box_ = has_text() ? box_size() : Position(11, 11);
    plan_ = place_boxes(view.points, base_.distance, box_);
    for (Position& centre : plan_.centres) centre += Position(kMargin, kHeading);
    for (const auto& [corner, level] : plan_.floors)
      text(corner + Position(kMargin, kHeading - 6), fmt::format("z = {:g}", level), kMuted);
    draw_flows();
    if (figures.moves > 0 && figures.moves <= kMostArrows) draw_moves();
    for (int location = 0; location < base_.locations(); ++location) draw_location(location);
    const double left = std::max(plan_.extent.real(), 520.0) + 2.5 * kMargin;
    size_ = {left + panel_width(),
             std::max(kHeading + plan_.extent.imag(), draw_panel(left)) + kMargin};
    draw_heading();
  }

  [[nodiscard]] std::string svg() const {
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0:.0f} {1:.0f}' width='{0:.0f}' "
        "height='{1:.0f}' role='img' font-family='Helvetica, Arial, sans-serif' font-size='12' "
        "fill='#1f2328'>\n<title>{2}</title>\n<rect width='100%' height='100%' "
        "fill='#fff'/>\n{3}</svg>\n",
        size_.real(), size_.imag(), escape_markup(view_.name), body_);
  }

 private:
  [[nodiscard]] bool has_text() const { return base_.locations() <= kMostBoxes; }
  [[nodiscard]] bool has_moved(int facility) const {
    return figures_.moves > 0 && view_.instance.origin[facility] != view_.at[facility];
  }

  [[nodiscard]] double longest_facility() const {
    std::size_t letters = 8;
    for (int i = 0; i < base_.facilities(); ++i)
      letters = std::max(letters, text_width(visible(base_.facility_name(i))));
    return kLetter * static_cast<double>(letters);
  }

  /// A move names two locations, neither of which is wider than a box.
  [[nodiscard]] double panel_width() const {
    return longest_facility() + kMargin + std::max(200.0, figures_.moves > 0 ? 2 * box_.real() : 0);
  }

  [[nodiscard]] Position box_size() const {
    std::size_t letters = 0;
    std::size_t lines = 1;
    for (int l = 0; l < base_.locations(); ++l) {
      letters = std::max(letters, text_width(visible(base_.location_name(l))) * 6 / 7 + 4);
      lines = std::max(lines, std::min(tenants_[l].size(), kMostTenants));
      for (const int i : tenants_[l])
        letters = std::max(letters, text_width(visible(base_.facility_name(i))));
    }
    return {kLetter * static_cast<double>(letters) + 18, kLine * static_cast<double>(lines) + 26};
  }

  void text(Position at, std::string_view words, std::string_view attributes = "") {
    body_ += fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", at.real(), at.imag(),
                         attributes, escape_markup(words));
  }

  void rectangle(Position corner, Position size, std::string_view attributes) {
    body_ += fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' {}/>\n",
                         corner.real(), corner.imag(), size.real(), size.imag(), attributes);
  }

  void curve(Position from, Position bend, Position to, std::string_view attributes) {
    body_ += fmt::format("<path d='M{:.1f},{:.1f}Q{:.1f},{:.1f} {:.1f},{:.1f}' fill='none' {}/>\n",
                         from.real(), from.imag(), bend.real(), bend.imag(), to.real(), to.imag(),
                         attributes);
  }

  /// Opens a group that shows `hint` under the pointer.
  void open_group(std::string_view hint) {
    body_ += fmt::format("<g><title>{}</title>\n", escape_markup(hint));
  }

  /// Lines are curved, so that one that passes a neighbouring box is not hidden behind it.
  static Position bend_of(Position from, Position to, double bulge) {
    return (from + to) / 2.0 + (to - from) * Position(0, bulge);
  }

  static std::string flow_style(double width) {
    return fmt::format(
        "stroke='#57606a' stroke-opacity='.5' stroke-linecap='round' stroke-width='{:.1f}'", width);
  }

  static std::string move_style() {
    return fmt::format("stroke='{}' stroke-width='2' stroke-dasharray='6 4'", kOrange);
  }

  void draw_flows() {
    const double widest =
        std::clamp(160.0 / static_cast<double>(figures_.flows.size() + 1), 3.0, 11.0);
    for (const auto& [first, second, flow, cost] : figures_.flows) {
      if (view_.at[first] == view_.at[second]) continue;
      const Position from = plan_.centres[view_.at[first]];
      const Position to = plan_.centres[view_.at[second]];
      open_group(fmt::format("{} and {}: flow {}, cost {}", base_.facility_name(first),
                             base_.facility_name(second), figure(flow), figure(cost)));
      const double bulge = std::abs(to - from) > 2.2 * box_.real() ? 0.22 : 0.04;
      curve(from, bend_of(from, to, bulge), to,
            flow_style(1 + widest * std::abs(flow / figures_.flows.front().flow)));
      body_ += "</g>\n";
    }
  }

  void draw_location(int location) {
    const std::vector<int>& own = tenants_[location];
    double percent = 0;
    std::string hint = base_.location_name(location);
    for (const int i : own) {
      percent += figures_.percent(i);
      hint += fmt::format("\n{}: {:.1f}% of the cost", base_.facility_name(i), figures_.percent(i));
      if (has_moved(i)) hint += ", from " + base_.location_name(view_.instance.origin[i]);
    }
    const double greatest = std::max(1e-9, std::abs(figures_.percent(figures_.by_share.front())));
    const double shade =
        own.empty() ? 0
                    : 0.04 + 0.36 * std::abs(percent) / static_cast<double>(own.size()) / greatest;
    const bool moved = std::ranges::any_of(own, [&](int i) { return has_moved(i); });
    const Position corner = plan_.centres[location] - box_ / 2.0;
    open_group(hint);
    rectangle(corner, box_, "rx='5' fill='#fff'");
    rectangle(corner, box_,
              fmt::format("rx='5' fill='{}' fill-opacity='{:.2f}' stroke='{}' {}", kBlue, shade,
                          moved ? kOrange : "#8b949e",
                          moved         ? "stroke-width='2.5'"
                          : own.empty() ? "stroke-dasharray='3 3'"
                                        : ""));
    if (has_text()) {
      text(corner + Position(6, 14), visible(base_.location_name(location)),
           "fill='#424a53' font-size='10'");
      if (!own.empty())
        text(corner + Position(box_.real() - 6, 14), fmt::format("{:.0f}%", percent),
             "font-size='10' text-anchor='end'");
      for (std::size_t k = 0; k < std::min(own.size(), kMostTenants); ++k) {
        const bool is_rest = k + 1 == kMostTenants && own.size() > kMostTenants;
        text(
            corner + Position(box_.real() / 2, 32 + kLine * static_cast<double>(k)),
            is_rest ? fmt::format("{} more", own.size() - k) : visible(base_.facility_name(own[k])),
            fmt::format("text-anchor='middle' font-weight='600'{}",
                        !is_rest && has_moved(own[k]) ? " fill='#a04000'" : ""));
      }
    }
    body_ += "</g>\n";
  }

  /// Where the line from a box's centre towards `aim` leaves the box.
  [[nodiscard]] Position edge(Position centre, Position aim) const {
    const Position way = aim - centre;
    return centre + way / std::max(std::abs(way.real()) / (box_.real() / 2 + 3),
                                   std::abs(way.imag()) / (box_.imag() / 2 + 3));
  }

  void draw_moves() {
    for (int i = 0; i < base_.facilities(); ++i) {
      if (!has_moved(i)) continue;
      const Position from = plan_.centres[view_.instance.origin[i]];
      const Position to = plan_.centres[view_.at[i]];
      if (from == to) continue;
      const Position bend = bend_of(from, to, -0.16);
      const Position tip = edge(to, bend);
      curve(edge(from, bend), bend, tip, move_style());
      const Position back = (bend - to) / std::abs(bend - to) * 11.0;
      const Position one = tip + back * Position(1, 0.45);
      const Position other = tip + back * Position(1, -0.45);
      body_ += fmt::format("<path d='M{:.1f},{:.1f}L{:.1f},{:.1f} {:.1f},{:.1f}Z' fill='{}'/>\n",
                           tip.real(), tip.imag(), one.real(), one.imag(), other.real(),
                           other.imag(), kOrange);
    }
  }

  /// The bars, the moves and the legend. Returns where they end.
  double draw_panel(double left) {
    const double names = longest_facility() + 12;
    constexpr double kBars = 100;
    Position at(left, kHeading + 10);
    const auto next_line = [&](double lines = 1) { return at += Position(0, lines * (kLine + 2)); };
    text(at, "Share of the cost", "font-weight='600'");
    const double greatest = std::max(1e-9, std::abs(figures_.percent(figures_.by_share.front())));
    for (const int i :
         std::span(figures_.by_share).first(std::min(kMostBars, figures_.by_share.size()))) {
      const double length = kBars * std::abs(figures_.percent(i)) / greatest;
      text(next_line(), visible(base_.facility_name(i)));
      rectangle(at + Position(names, -10), {length, 12},
                fmt::format("fill='{}'", has_moved(i) ? kOrange : kBlue));
      text(at + Position(names + length + 5, 0), fmt::format("{:.1f}%", figures_.percent(i)),
           kMuted);
    }
    if (figures_.by_share.size() > kMostBars)
      text(next_line(), fmt::format("and {} more", figures_.by_share.size() - kMostBars), kMuted);
    if (figures_.moves > 0) text(next_line(1.8), "Moves", "font-weight='600'");
    int listed = 0;
    for (int i = 0; i < base_.facilities() && listed < kMostArrows; ++i) {
      if (!has_moved(i)) continue;
      text(next_line(), visible(base_.facility_name(i)));
      text(at + names,
           fmt::format("{} → {}", visible(base_.location_name(view_.instance.origin[i])),
                       visible(base_.location_name(view_.at[i]))),
           kMuted);
      ++listed;
    }
    if (figures_.moves > listed)
      text(next_line(), fmt::format("and {} more", figures_.moves - listed), kMuted);
    const auto legend = [&](double lines, const std::string& style, const std::string& meaning) {
      const Position start = next_line(lines) - Position(0, 4);
      curve(start, start, start + 26.0, style);
      text(at + 36.0, meaning, kMuted);
    };
    if (!figures_.flows.empty())
      legend(1.8, flow_style(6),
             fmt::format("The {} heaviest flows, up to {:.6g}", figures_.flows.size(),
                         figures_.flows.front().flow));
    if (figures_.moves > 0 && figures_.moves <= kMostArrows) legend(1, move_style(), "A move");
    if (view_.points.empty())
      text(next_line(), "Locations are placed from their distances.", kMuted);
    return at.imag();
  }

  void draw_heading() {
    text({kMargin, 34},
         fmt::format("{}: cost {}", shorten(view_.name, 48), figure(to_double(figures_.cost))),
         "font-size='19' font-weight='600'");
    text({kMargin, 56},
         figures_.saving.empty()
             ? fmt::format("{} facilities at {} locations", base_.facilities(), base_.locations())
             : figures_.saving,
         "font-size='14' fill='#59636e'");
  }

  const LayoutView& view_;
  const qap::Instance& base_;
  const LayoutFigures& figures_;
  std::vector<std::vector<int>> tenants_;  ///< The facilities at each location, costliest first.
  Position box_;
  BoxPlan plan_;
  Position size_;
  std::string body_;
};

}  // namespace

std::string layout_svg(const LayoutView& view, const LayoutFigures& figures) {
  return LayoutDrawing(view, figures).svg();
}

std::string layout_svg(const LayoutView& view) { return layout_svg(view, LayoutFigures(view)); }

}  // namespace qapx::io::detail
