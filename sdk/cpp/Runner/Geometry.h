// The shapes on a field, and whether they block a straight line. The Python and Rust SDKs do the same
// arithmetic in the same order, so all three give the same match.
namespace Navigation {

constexpr double Tau = 2 * GameWorld::Strategy::Pi;
constexpr double Infinity = std::numeric_limits<double>::infinity();

// A box, called the core, grown by a radius. A disc's core is a point.
struct Shape {
    Point Centre;
    double Radius = 0, HalfLength = 0, HalfWidth = 0, Cos = 1, Sin = 0;

    // The point at these distances from the centre, along the length and across it.
    Point At(double along, double across) const {
        return {Centre.X + along * Cos - across * Sin, Centre.Y + along * Sin + across * Cos};
    }
};

Shape Box(const GameWorld::Strategy::Pose& pose, double length, double width) {
    return {pose, 0, length / 2, width / 2, std::cos(pose.Angle), std::sin(pose.Angle)};
}

double Clamp(double value, double low, double high) { return std::max(low, std::min(high, value)); }
bool IsSame(Point a, Point b) { return a.X == b.X && a.Y == b.Y; }

double Distance(Point a, Point b) {
    const double x = b.X - a.X, y = b.Y - a.Y;
    return std::sqrt(x * x + y * y);
}

// The turn, from -Pi to Pi, that makes something at `start` face `end`.
double TurnToward(Point start, double angle, Point end) {
    const double turn = std::atan2(end.Y - start.Y, end.X - start.X) - angle;
    return turn - Tau * std::floor(turn / Tau + 0.5);
}

Point NearestInCore(const Shape& shape, Point point) {
    const double x = point.X - shape.Centre.X, y = point.Y - shape.Centre.Y;
    return shape.At(Clamp(x * shape.Cos + y * shape.Sin, -shape.HalfLength, shape.HalfLength),
                    Clamp(y * shape.Cos - x * shape.Sin, -shape.HalfWidth, shape.HalfWidth));
}

// How far a point is from a shape. Inside, that is 0 or less.
double Gap(const Shape& shape, Point point) { return Distance(NearestInCore(shape, point), point) - shape.Radius; }

// Whether the line from `start` to `end` meets a shape, or passes within `clearance`.
bool Blocks(const Shape& shape, Point start, Point end, double clearance) {
    const double reach = shape.Radius + clearance;
    // This is the line in the shape's own frame: its middle, and half of its extent.
    const Point to{(start.X + end.X) / 2 - shape.Centre.X, (start.Y + end.Y) / 2 - shape.Centre.Y};
    const Point step{(end.X - start.X) / 2, (end.Y - start.Y) / 2};
    const Point middle{to.X * shape.Cos + to.Y * shape.Sin, to.Y * shape.Cos - to.X * shape.Sin};
    const Point half{step.X * shape.Cos + step.Y * shape.Sin, step.Y * shape.Cos - step.X * shape.Sin};
    const double apartX = std::abs(middle.X) - std::abs(half.X) - shape.HalfLength;
    const double apartY = std::abs(middle.Y) - std::abs(half.Y) - shape.HalfWidth;
    if (apartX > reach || apartY > reach) return false;
    // With the line's own normal, those are all the axes that can separate it from the core.
    const double length = std::sqrt(half.X * half.X + half.Y * half.Y);
    const double apart = std::abs(half.X * middle.Y - half.Y * middle.X) -
                         (shape.HalfLength * std::abs(half.Y) + shape.HalfWidth * std::abs(half.X));
    if (apart > reach * length) return false;
    if (apartX <= 0 && apartY <= 0 && apart <= 0) return true;
    // They don't cross, so they come nearest at an end of the line or at a corner of the core.
    for (const double x : {middle.X - shape.HalfLength, middle.X + shape.HalfLength}) {
        for (const double y : {middle.Y - shape.HalfWidth, middle.Y + shape.HalfWidth}) {
            const double along = length > 0 ? Clamp((x * half.X + y * half.Y) / (length * length), -1, 1) : 0;
            if (Distance({along * half.X, along * half.Y}, {x, y}) < reach) return true;
        }
    }
    return Gap(shape, start) < clearance || Gap(shape, end) < clearance;
}

}  // namespace Navigation
