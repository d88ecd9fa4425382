// What a fish strategy sees. Write a class Client::Strategy::Player with
// void Move(GameWorld::Pool::IWorld*). Units, axes and drawings are as in IWorld.h.
#ifndef BOTFIELD_FISH_H
#define BOTFIELD_FISH_H

#include <array>

#include "IWorld.h"

namespace GameWorld {
namespace Pool {

using Strategy::DefaultColour;
using Strategy::Pi;
using Strategy::Point;
using Strategy::Pose;
using Strategy::Wall;

/// The highest gear, and the turn gear that goes straight on. Lower ones turn left.
constexpr int TopGear = 14, Straight = 7;

/// Something in the pool. Its pose has the settings' noise, and its motion has none.
struct Moving : Pose {
    /// The velocity in metres a second, and the turn rate in radians a second counter-clockwise.
    double VX = 0, VY = 0, Spin = 0;
    /// A number that no other body has.
    int Id = 0;
};

/// A fish, at its body's centre.
struct Fish : Moving {
    /// Its team's number.
    int Team = 0;
    /// Whether you command it.
    bool IsMine = false;
    /// The speed gear and the turn gear that the fish is in.
    int Speed = 0, Turn = Straight;
    /// Seconds for which it can't swim: after a foul, or during the other team's turn.
    double Waiting = 0;
};

struct Ball : Moving {
    /// The radius, in metres.
    double Radius = 0;
    /// The ball's points, where a mission counts them.
    int Worth = 0;
};

/// A moving obstacle, with its Length along its Angle.
struct Bar : Moving {
    /// The size along its angle, in metres.
    double Length = 0;
    /// The size across its angle, in metres.
    double Width = 0;
    /// The time until it turns back, in seconds.
    double ReversesIn = 0;
};

/// A rectangle along the axes, at its centre.
struct Area : Point {
    /// The size along x, in metres.
    double Width = 0;
    /// The size along y, in metres.
    double Height = 0;

    /// Whether a point, or a body's centre, is in it.
    bool Holds(const Point& point) const { return std::abs(point.X - X) <= Width / 2 && std::abs(point.Y - Y) <= Height / 2; }
};

/// What holds for the whole match.
struct Rules {
    /// A seed for your own random numbers, so that a match repeats. std::rand is seeded with it.
    std::uint32_t Seed = 0;
    /// The mission's name, such as "fish-polo".
    std::string Mission;
    /// The time from one tick to the next, and the length of both halves or of a turn, in seconds.
    double Tick = 0, Duration = 0;
    /// The largest error of a position in metres, and of a heading in radians.
    double PositionNoise = 0, AngleNoise = 0;
    /// Each gear's speed in metres a second, and its turn rate in radians a second to the left.
    std::array<double, TopGear + 1> Speeds{}, TurnRates{};
    /// The fixed walls.
    std::vector<Wall> Walls;
};

/// One tick. References into it hold only until Move returns.
class IWorld : public Strategy::ISketch {
public:
    /// Your first fish.
    virtual const Pool::Fish& Me() const = 0;
    /// The fish that you command.
    virtual const std::vector<Pool::Fish>& Mine() const = 0;
    /// The other team's fish that are in the pool.
    virtual const std::vector<Pool::Fish>& Enemies() const = 0;
    /// Your fish, and the others that are in the pool.
    virtual const std::vector<Pool::Fish>& Fish() const = 0;
    /// The balls that you see.
    virtual const std::vector<Ball>& Balls() const = 0;
    /// The moving obstacles.
    virtual const std::vector<Bar>& Moving() const = 0;
    /// Where you should bring balls now, and where the other team should. They change at half time.
    virtual Area Target() const = 0;
    /// Where the other team should bring balls now.
    virtual Area RivalsTarget() const = 0;
    /// What the mission publishes under this name. A flag is 0 or 1. It throws if there is none.
    virtual double Value(const std::string& name) const = 0;

    /// The tick's number, from 0.
    virtual int Tick() const = 0;
    /// The time played, in seconds.
    virtual double Time() const = 0;
    /// The time left of this half or this turn, in seconds.
    virtual double TimeLeft() const = 0;
    /// The field's size along x, in metres.
    virtual double Width() const = 0;
    /// The field's size along y, in metres.
    virtual double Height() const = 0;
    /// Your team's number.
    virtual int Team() const = 0;
    /// Each team's score.
    virtual std::array<int, 2> Scores() const = 0;
    /// What holds for the whole match.
    virtual const Pool::Rules& Rules() const = 0;
    /// The turn gear that is nearest to `rate`, in radians a second to the left.
    virtual int TurnGear(double rate) const = 0;

    /// Chooses the gears, each from 0 to 14. A fish that isn't told to swim stops.
    virtual void Swim(const Pool::Fish& fish, int speed, int turn = Straight) = 0;

    /// Whether no wall or bar lies within `margin` metres of the line between two places.
    virtual bool LineOfSight(Point from, Point to, double margin = 0) const = 0;
    /// The corners of the shortest way to `goal` that `fish` fits through, and then its end. If it
    /// doesn't fit at `goal`, the way ends beside it. With no way, the list is empty.
    virtual std::vector<Point> Path(const Pool::Fish& fish, Point goal) const = 0;
    /// Swims to `goal` round walls and bars, and stops there. Call it in every tick.
    /// It returns whether the fish has arrived.
    virtual bool SwimTo(const Pool::Fish& fish, Point goal) = 0;

protected:
    ~IWorld() = default;
};

}  // namespace Pool
}  // namespace GameWorld

#endif
