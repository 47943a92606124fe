! The energy U and the virial W of Lennard-Jones atoms in a periodic cell, from a half list.
!
!     example_fortran                  of a face-centered cubic crystal
!     example_fortran FILE [CUTOFF]    of an extended XYZ file, such as one of NIST's references
program lennard_jones
  use, intrinsic :: iso_fortran_env, only: real64
  use plesio
  implicit none

  real(real64), allocatable :: x(:, :), r6(:)
  real(real64), pointer, contiguous :: r2(:)
  real(real64) :: cutoff = 3
  type(plesio_cell) :: cell
  type(plesio_neighbor_list) :: list
  character(len=4096) :: argument

  if (command_argument_count() >= 1) then
    call get_command_argument(1, argument)
    call read_atoms(trim(argument))
  else
    call make_crystal(5)
  end if
  if (command_argument_count() >= 2) then
    call get_command_argument(2, argument)
    read (argument, *) cutoff
  end if

  call plesio_initialize()
  call plesio_create(list, cutoff=cutoff, half=.true.)
  call plesio_neighbor_pairs(list, x, squared_distances=r2, cell=cell)
  allocate (r6, source=1 / r2**3)
  print '(i0, " atoms, ", i0, " pairs")', size(x, 2), size(r2)
  print '("U = ", g0.8)', sum(4 * r6 * (r6 - 1))
  print '("W = ", g0.8)', sum(24 * r6 * (2 * r6 - 1))
  call plesio_destroy(list)
  call plesio_finalize()

contains

  subroutine read_atoms(path)
    character(*), intent(in) :: path
    character(*), parameter :: key = 'Lattice="'
    character(len=4096) :: line
    character(len=16) :: species
    integer :: file, atoms, i

    open (newunit=file, file=path, status='old', action='read')
    read (file, *) atoms
    read (file, '(a)') line
    if (index(line, key) == 0) error stop path//': expected '//key//'..." in the second line'
    line = line(index(line, key) + len(key):)
    read (line(:index(line, '"') - 1), *) cell%vectors
    allocate (x(3, atoms))
    do i = 1, atoms
      read (file, *) species, x(:, i)
    end do
    close (file)
  end subroutine

  subroutine make_crystal(cells)
    integer, intent(in) :: cells
    real(real64), parameter :: half_spacing = 0.84_real64
    integer :: a, b, c

    cell = plesio_orthorhombic(2 * half_spacing * [cells, cells, cells])
    x = half_spacing * reshape([((([a, b, 2 * c + mod(a + b, 2)], c=1, cells), b=1, 2 * cells), &
                                 a=1, 2 * cells)], [3, 4 * cells**3])
  end subroutine
end program
