// What a strategy sees in any game that is one Python file, such as football and sumo. Write a class
// Client::Strategy::Player with void Move(GameWorld::General::IWorld*). Units, axes and drawings are
// as in IWorld.h. What the referee hides from your team is left out of the lists.
#ifndef BOTFIELD_GENERAL_H
#define BOTFIELD_GENERAL_H

#include <map>
#include <optional>
#include <stdexcept>

#include "IWorld.h"

namespace GameWorld {
namespace General {

using Strategy::Body;
using Strategy::DefaultColour;
using Strategy::Pi;
using Strategy::Point;
using Strategy::Pose;
using Strategy::Wall;

/// The Team of a zone that belongs to none.
constexpr int NoTeam = -1;

/// Something that may be hidden or absent. Test it with `if`, and then use it like a pointer.
/// Unlike a plain std::optional, it throws a clear error if it is used while empty.
template <class Thing>
class Optional {
public:
    Optional() = default;
    Optional(const Thing& thing) : thing_(thing) {}

    explicit operator bool() const { return thing_.has_value(); }
    const Thing* operator->() const { return &**this; }
    const Thing& operator*() const {
        if (!thing_) throw std::logic_error("a hidden or absent thing was used: test it with `if` first");
        return *thing_;
    }
    /// The thing, or `other` if there is none.
    Thing Or(const Thing& other) const { return thing_.value_or(other); }

private:
    std::optional<Thing> thing_;
};

/// A robot.
struct Robot : Body {
    /// Its team's number.
    int Team = 0;
    /// Where it points, as the referee judges it. Angle is where it would stop.
    double Heading = 0;
    /// The largest motor command that it obeys, from 0 to 1. At 0 it is disabled.
    double Limit = 1;
};

/// A named disc, or a rectangle along the axes, at its centre.
struct Zone : Point {
    /// The name that the referee has given it.
    std::string Name;
    /// The team that it belongs to now, or NoTeam.
    int Team = NoTeam;
    /// Whether it is a disc.
    bool IsRound = false;
    /// The radius is half the width.
    double Width = 0, Height = 0, Radius = 0;

    /// Whether a point, or a body's centre, is in the zone.
    bool Contains(const Point& point) const {
        if (IsRound) return DistanceTo(point) <= Radius;
        return std::abs(point.X - X) <= Width / 2 && std::abs(point.Y - Y) <= Height / 2;
    }
};

/// What holds for the whole match.
struct Rules {
    /// A seed for your own random numbers, so that a match repeats. std::rand is seeded with it.
    std::uint32_t Seed = 0;
    /// The game's name.
    std::string Game;
    /// The names of what a robot can Perform besides driving.
    std::vector<std::string> Actions;
    /// The settings that are numbers or flags, by name.
    std::map<std::string, double> Settings;
    /// The fixed walls.
    std::vector<Wall> Walls;
};

/// One tick. References into it hold only until Move returns.
class IWorld : public Strategy::ISketch {
public:
    /// Your first robot.
    virtual const Robot& Me() const = 0;
    /// Your robots, which are never hidden from you.
    virtual const std::vector<Robot>& Mine() const = 0;
    /// Your robots other than Me().
    virtual const std::vector<Robot>& Teammates() const = 0;
    /// The other teams' robots that you see.
    virtual const std::vector<Robot>& Enemies() const = 0;
    /// Every team's robots that you see. A robot's place in this list is not its Id.
    virtual const std::vector<Robot>& Robots() const = 0;
    /// The balls that you see.
    virtual const std::vector<Body>& Balls() const = 0;
    /// The round bodies that can be pushed.
    virtual const std::vector<Body>& Obstacles() const = 0;
    /// The zones that you see.
    virtual const std::vector<General::Zone>& Zones() const = 0;
    /// What the referee has published for you so far. A flag is 0 or 1.
    virtual const std::map<std::string, double>& Values() const = 0;

    /// The enemy nearest to Me(), if you see any.
    virtual Optional<Robot> Enemy() const = 0;
    /// The ball nearest to Me(), if you see any.
    virtual Optional<Body> Ball() const = 0;
    /// The first zone that you see of this name, and of this team if one is given.
    /// It throws if the game has no zone of this name.
    virtual Optional<General::Zone> Zone(const std::string& name, std::optional<int> team = {}) const = 0;
    /// A published number, if the referee has published it for you.
    virtual Optional<double> Value(const std::string& name) const = 0;
    /// A number or a flag of the settings, such as "duration" or "robot.radius". It throws if there is none.
    virtual double Setting(const std::string& name) const = 0;

    /// The tick's number, from 0.
    virtual int Tick() const = 0;
    /// The time played, in seconds.
    virtual double Time() const = 0;
    /// The time left, in seconds.
    virtual double TimeLeft() const = 0;
    /// The field's size along x, in metres.
    virtual double Width() const = 0;
    /// The field's size along y, in metres.
    virtual double Height() const = 0;
    /// Your team's number.
    virtual int Team() const = 0;
    /// Each team's score. Yours is Scores()[Team()].
    virtual const std::vector<int>& Scores() const = 0;
    /// What holds for the whole match.
    virtual const General::Rules& Rules() const = 0;

    /// Sets the two motors, each from -1 to 1. A robot that isn't told to drive in a tick stops.
    virtual void Drive(const Robot& robot, double left, double right) = 0;
    /// Sets one of Rules().Actions for this tick, from -1 to 1. One that isn't set is 0.
    virtual void Perform(const Robot& robot, const std::string& action, double value = 1) = 0;

    /// Whether no obstacle, wall or robot lies within `margin` metres of the line between two places.
    /// The bodies at its ends never count, nor does your only robot.
    virtual bool LineOfSight(Point from, Point to, double margin = 0) const = 0;
    /// The corners of the shortest way to `goal` that `robot` fits through, and then its end. If it
    /// doesn't fit at `goal`, the way ends beside it. With no way, the list is empty.
    virtual std::vector<Point> Path(const Robot& robot, Point goal) const = 0;
    /// Drives to `goal` round whatever is in the way, and stops there. Call it in every tick.
    /// It returns whether the robot has arrived.
    virtual bool DriveTo(const Robot& robot, Point goal) = 0;
    /// Turns on the spot to face `target`. Call it in every tick.
    /// It returns whether the robot's front points there now, within 0.05 radians.
    virtual bool TurnTo(const Robot& robot, Point target) = 0;

protected:
    ~IWorld() = default;
};

}  // namespace General
}  // namespace GameWorld

#endif
