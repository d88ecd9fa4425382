// What a RoboMaster strategy sees. Write a class Client::Strategy::Player with
// void Move(GameWorld::RoboMaster::IWorld*). Units, axes and drawings are as in IWorld.h.
#ifndef BOTFIELD_ROBOMASTER_H
#define BOTFIELD_ROBOMASTER_H

#include <array>

#include "IWorld.h"

namespace GameWorld {
namespace RoboMaster {

using Strategy::DefaultColour;
using Strategy::Pi;
using Strategy::Point;
using Strategy::Pose;
using Strategy::Wall;

enum class Kind { Infantry, Hero, Sentry };

struct Robot : Pose {
    /// Red's infantry, hero and sentry are 0 to 2, and blue's 3 to 5.
    int Id = 0;
    /// Its team's number.
    int Team = 0;
    /// Whether it is an infantry, a hero or a sentry.
    RoboMaster::Kind Kind = RoboMaster::Kind::Infantry;
    /// InReload tells whether the robot is in its own team's reload zone.
    bool IsMine = false, IsAlive = false, InCentre = false, InReload = false;
    /// Health, bullets and the two timers are known only for your own robots, and are 0 otherwise.
    int Health = 0, MaxHealth = 0, Bullets = 0, MaxBullets = 0;
    /// Seconds until it can attack again, and until it is reborn.
    double Cooldown = 0, Rebirth = 0;
    /// Where its gun points, known for every robot. On wheels, Angle is ahead of this while it turns.
    double Heading = 0;
};

/// What holds for the whole match.
struct Rules {
    /// A seed for your own random numbers, so that a match repeats. std::rand is seeded with it.
    std::uint32_t Seed = 0;
    /// The score that wins.
    int VictoryReward = 0;
    /// The time from one tick to the next, and the length of the match, in seconds.
    double Tick = 0, Duration = 0;
    /// A robot's speed in metres a second, and its turn rate in radians a second, at command 1.
    double MaxSpeed = 0, MaxTurnRate = 0;
    /// Half the side of the square that a robot sees, and the radius of the circle around a robot.
    double Vision = 0, Radius = 0;
    /// The middles of the central zone and of your reload zone.
    Point Centre, Reload;
    /// The fixed boxes, which all lie along the axes.
    std::vector<Wall> Walls;
};

/// One tick, as far as your robots see it. References into it hold only until Move returns.
class IWorld : public Strategy::ISketch {
public:
    /// Your first live robot, or else your first.
    virtual const Robot& Me() const = 0;
    /// The live robots that you command.
    virtual const std::vector<Robot>& Mine() const = 0;
    /// The live enemies that your robots see.
    virtual const std::vector<Robot>& Enemies() const = 0;
    /// Your robots, dead ones too, and all that they see.
    virtual const std::vector<Robot>& Units() const = 0;

    /// The tick's number, from 0.
    virtual int Tick() const = 0;
    /// The time played, in seconds.
    virtual double Time() const = 0;
    /// The time left, in seconds.
    virtual double TimeLeft() const = 0;
    /// Your team: 0 for red and 1 for blue.
    virtual int Team() const = 0;
    /// The field's size along x, in metres.
    virtual double Width() const = 0;
    /// The field's size along y, in metres.
    virtual double Height() const = 0;
    /// Red's score, and then blue's.
    virtual std::array<int, 2> Scores() const = 0;
    /// What your team scored in the last tick.
    virtual int Reward() const = 0;
    /// What holds for the whole match.
    virtual const RoboMaster::Rules& Rules() const = 0;
    /// Whether the straight line between two places keeps `margin` from every wall.
    virtual bool IsClear(Point from, Point to, double margin = 0) const = 0;

    /// Goes forward and turns left, each from -1 to 1. A robot that isn't told to drive stops.
    virtual void Drive(const Robot& robot, double velocity, double rotation) = 0;
    /// Fires at the enemy in line of sight that is most nearly ahead, if there is one.
    virtual void Attack(const Robot& robot) = 0;

    /// Whether no wall lies within `margin` metres of the line between two places.
    virtual bool LineOfSight(Point from, Point to, double margin = 0) const = 0;
    /// The corners of the shortest way to `goal` that `robot` fits through, and then its end. If it
    /// doesn't fit at `goal`, the way ends beside it. With no way, the list is empty.
    virtual std::vector<Point> Path(const Robot& robot, Point goal) const = 0;
    /// Drives to `goal` round whatever is in the way, and stops there. Call it in every tick.
    /// It returns whether the robot has arrived.
    virtual bool DriveTo(const Robot& robot, Point goal) = 0;
    /// Turns on the spot to face `target`. Call it in every tick.
    /// It returns whether the robot's gun points there now, within 0.05 radians.
    virtual bool TurnTo(const Robot& robot, Point target) = 0;

protected:
    ~IWorld() = default;
};

}  // namespace RoboMaster
}  // namespace GameWorld

#endif
