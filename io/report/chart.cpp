#include "qapx/io/report/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <string_view>

#include <fmt/format.h>

#include "qapx/io/report/markup.hpp"

namespace qapx::io {
namespace {

constexpr double kWidth = 560;
constexpr double kLeft = 76;
constexpr double kRight = kWidth - 26;
constexpr double kTop = 42;
constexpr double kBottom = 292;
constexpr double kLineHeight = 18;
constexpr double kCharacterWidth = 6.3;  // A generous mean at 12 px, since SVG cannot measure text.
constexpr std::size_t kLongestName = 64;

/// Okabe and Ito's colours, which stay distinct with any common colour blindness.
std::string_view colour_code(int colour) {
  constexpr std::array kPalette{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};
  if (colour < 0) return colour == kGrey ? "#8b949e" : "#1f2328";
  return kPalette.at(colour % kPalette.size());
}

struct Pixel {
  double x;
  double y;
};

std::string path_through(const std::vector<Pixel>& pixels) {
  std::string path;
  for (const auto& [x, y] : pixels) {
    path += fmt::format("{}{:.1f},{:.1f}", path.empty() ? 'M' : 'L', x, y);
  }
  return path;
}

std::string text_at(Pixel at, std::string_view text, std::string_view attributes) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", at.x, at.y, attributes,
                     escape_markup(text));
}

std::string turned(Pixel about, int degrees) {
  return fmt::format("transform='rotate({} {:.1f} {:.1f})'", degrees, about.x, about.y);
}

/// Draws a series, or its sample in the legend.
std::string marks(const Series& series, const std::vector<Pixel>& pixels) {
  const std::string_view colour = colour_code(series.colour);
  if (series.mark == Mark::bars) {
    return fmt::format("<path d='{}Z' fill='{}' fill-opacity='.35'/>\n", path_through(pixels),
                       colour);
  }
  if (series.mark != Mark::dots && series.mark != Mark::squares) {
    return fmt::format(
        "<path d='{}' fill='none' stroke='{}' stroke-width='1.8' stroke-linejoin='round'{}/>\n",
        path_through(pixels), colour, series.mark == Mark::dashed ? " stroke-dasharray='5 4'" : "");
  }
  // A stroke of no length shows only its cap, and is the shortest way to write a point.
  std::string points;
  for (const auto& [x, y] : pixels) points += fmt::format("M{:.1f},{:.1f}h0", x, y);
  return fmt::format("<path d='{}' stroke='{}' {}/>\n", points, colour,
                     series.mark == Mark::dots
                         ? "stroke-width='4' stroke-linecap='round' stroke-opacity='.6'"
                         : "stroke-width='7' stroke-linecap='square'");
}

template <class... Members>
std::vector<double> values_of(const Chart& chart, Members... members) {
  std::vector<double> values;
  for (const Series& series : chart.series) {
    for (const Datum& datum : series.data) {
      if (chart.x.shows(datum.x) && chart.y.shows(datum.y)) (values.push_back(datum.*members), ...);
    }
  }
  return values;
}

class Drawing {
 public:
  explicit Drawing(const Chart& chart)
      : chart_(chart),
        x_(chart.x, values_of(chart, &Datum::x)),
        y_(chart.y, values_of(chart, &Datum::y, &Datum::low, &Datum::high)) {
    body_ =
        text_at({14, 23}, shorten(chart.title, kLongestName), "font-size='14' font-weight='600'");
    draw_y_axis();
    draw_x_axis();
    for (const Series& series : chart.series) draw_intervals(series);
    for (const Series& series : chart.series) body_ += marks(series, outline(series));
    draw_legend();
  }

  [[nodiscard]] std::string svg() const {
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0} {1}' width='{0}' height='{1}' "
        "role='img' font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#1f2328'>\n"
        "<title>{2}</title>\n<rect width='{0}' height='{1}' fill='#fff'/>\n{3}</svg>\n",
        kWidth, baseline_ + 12, escape_markup(chart_.title), body_);
  }

 private:
  [[nodiscard]] double across(double x) const { return std::lerp(kLeft, kRight, x_.position(x)); }
  [[nodiscard]] double up(double y) const { return std::lerp(kBottom, kTop, y_.position(y)); }

  [[nodiscard]] std::vector<Datum> shown(const Series& series) const {
    std::vector<Datum> data;
    std::ranges::copy_if(series.data, std::back_inserter(data), [&](const Datum& datum) {
      return chart_.x.shows(datum.x) && chart_.y.shows(datum.y);
    });
    return data;
  }

  [[nodiscard]] std::vector<Pixel> outline(const Series& series) const {
    const bool stepped = series.mark == Mark::steps || series.mark == Mark::bars;
    std::vector<Pixel> pixels;
    for (const Datum& datum : shown(series)) {
      const double x = across(datum.x);
      if (stepped) pixels.push_back({x, pixels.empty() ? kBottom : pixels.back().y});
      pixels.push_back({x, up(datum.y)});
    }
    if (series.mark == Mark::bars && !pixels.empty()) pixels.push_back({pixels.back().x, kBottom});
    return pixels;
  }

  void rule(const std::vector<Pixel>& pixels, std::string_view colour) {
    body_ += fmt::format("<path d='{}' fill='none' stroke='{}'/>\n", path_through(pixels), colour);
  }

  void draw_y_axis() {
    for (const Tick& tick : y_.ticks()) {
      const double y = up(tick.value);
      rule({{kLeft, y}, {kRight, y}}, "#e6e9ed");
      body_ += text_at({kLeft - 7, y + 4}, tick.label, "text-anchor='end' fill='#59636e'");
    }
    const Pixel middle{18, (kTop + kBottom) / 2};
    body_ += text_at(middle, chart_.y.label, "text-anchor='middle' " + turned(middle, -90));
  }

  void draw_x_axis() {
    constexpr std::size_t kLongestTick = 18;
    const double room = (kRight - kLeft) / static_cast<double>(x_.ticks().size());
    const bool slanted = std::ranges::any_of(x_.ticks(), [&](const Tick& tick) {
      return kCharacterWidth * static_cast<double>(text_width(tick.label)) > room;
    });
    for (const Tick& tick : x_.ticks()) {
      const Pixel at{across(tick.value), kBottom + 17};
      rule({{at.x, kTop}, {at.x, kBottom + 4}}, "#e6e9ed");
      const std::string anchor = slanted ? "'end' " + turned(at, -35) : "'middle'";
      body_ += text_at(at, slanted ? shorten(tick.label, kLongestTick) : tick.label,
                       "fill='#59636e' text-anchor=" + anchor);
    }
    rule({{kLeft, kTop}, {kLeft, kBottom}, {kRight, kBottom}}, colour_code(kGrey));
    baseline_ = kBottom + (slanted ? 92 : 37);
    body_ += text_at({(kLeft + kRight) / 2, baseline_}, chart_.x.label, "text-anchor='middle'");
  }

  void draw_intervals(const Series& series) {
    std::vector<Datum> data = shown(series);
    std::erase_if(data, [](const Datum& each) { return std::isnan(each.low + each.high); });
    const std::string_view colour = colour_code(series.colour);
    if (series.mark == Mark::dots || series.mark == Mark::squares) {
      for (const Datum& datum : data) {
        rule({{across(datum.x), up(datum.low)}, {across(datum.x), up(datum.high)}}, colour);
      }
    } else if (!data.empty()) {
      std::vector<Pixel> band;
      band.reserve(2 * data.size());
      for (const Datum& datum : data) band.push_back({across(datum.x), up(datum.high)});
      std::ranges::reverse(data);
      for (const Datum& datum : data) band.push_back({across(datum.x), up(datum.low)});
      body_ +=
          fmt::format("<path d='{}Z' fill='{}' fill-opacity='.15'/>\n", path_through(band), colour);
    }
  }

  void draw_legend() {
    constexpr double kSample = 20;
    constexpr double kGap = 6;
    baseline_ += kGap;
    double x = kWidth;
    for (const Series& series : chart_.series) {
      if (series.name.empty() || shown(series).empty()) continue;
      const std::string name = shorten(series.name, kLongestName);
      const double width = kSample + kGap + kCharacterWidth * static_cast<double>(text_width(name));
      if (x + width > kWidth) {
        x = kLeft;
        baseline_ += kLineHeight;
      }
      const double y = baseline_ - 4;
      std::vector<Pixel> sample{{x, y}, {x + kSample, y}};
      if (series.mark == Mark::dots || series.mark == Mark::squares) {
        sample = {{x + kSample / 2, y}};
      } else if (series.mark == Mark::bars) {
        sample = {{x, y - 5}, {x + kSample, y - 5}, {x + kSample, y + 5}, {x, y + 5}};
      }
      body_ += marks(series, sample) + text_at({x + kSample + kGap, baseline_}, name, "");
      x += width + 2 * kGap;
    }
  }

  const Chart& chart_;
  Scale x_;
  Scale y_;
  std::string body_;
  double baseline_ = 0;  ///< The y of the lowest line of text so far.
};

}  // namespace

std::string to_svg(const Chart& chart) { return Drawing(chart).svg(); }

}  // namespace qapx::io
