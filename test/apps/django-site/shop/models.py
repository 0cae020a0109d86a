from django.core.validators import FileExtensionValidator, MinValueValidator
from django.db import models


class Category(models.Model):
    name = models.CharField("nom", max_length=100)

    def __str__(self):
        return self.name


class Product(models.Model):
    name = models.CharField("nom", max_length=100)
    sku = models.CharField("référence", max_length=20, unique=True)
    category = models.ForeignKey(Category, models.PROTECT, verbose_name="catégorie")
    price = models.DecimalField("prix", max_digits=8, decimal_places=2, validators=[MinValueValidator(0)])
    available = models.BooleanField("disponible")
    notes = models.TextField("remarques", max_length=2000, blank=True)
    leaflet = models.FileField("notice", blank=True, validators=[FileExtensionValidator(["txt", "csv"])])

    class Meta:
        verbose_name = "produit"

    def __str__(self):
        return self.name
