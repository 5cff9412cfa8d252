#!/usr/bin/perl
# Prints as JSON what SNMP::Info, the library of Netdisco, makes of a device.
#
# Usage: snmp_info.pl HOST COMMUNITY MIB-FOLDER
#        snmp_info.pl --mibs        prints the modules that it will ask for
use strict;
use warnings;

use JSON::PP;
use SNMP::Info;

if ($ARGV[0] eq '--mibs') {
    require SNMP::Info::Layer2;
    no warnings 'once';
    print encode_json(\%SNMP::Info::Layer2::MIBS);
    exit;
}

my ($address, $community, $mibs) = @ARGV;
my $device = SNMP::Info->new(
    DestHost    => $address,
    Community   => $community,
    Version     => 2,
    MibDirs     => [$mibs],
    AutoSpecify => 1,
) or die "no answer from $address\n";

my @methods = qw(class name interfaces i_type i_up i_speed i_alias
    c_if c_id c_port c_ip lldp_rem_sysname);
print encode_json({ map { $_ => scalar $device->$_() } @methods });
